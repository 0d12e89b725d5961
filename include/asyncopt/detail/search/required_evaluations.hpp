#pragma once

#include <asyncopt/detail/search/fit/covariance.hpp>
#include <asyncopt/detail/search/fit/jacobian_probes.hpp>
#include <asyncopt/detail/search/old_result_pool.hpp>
#include <asyncopt/detail/search/required_points.hpp>
#include <asyncopt/detail/search/scoreboard.hpp>
#include <asyncopt/detail/search/scoring.hpp>
#include <asyncopt/fit_statistics.hpp>
#include <asyncopt/observation.hpp>
#include <asyncopt/spaces/box.hpp>
#include <asyncopt/spaces/box_coding.hpp>
#include <starling/detail/compiled.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// The evaluations that a search of a box makes for itself, whatever its updater: of the best old results, and for the
/// Jacobian at the best of a least-squares fit.
template <starling::detail::lazy Lazy = void>
class required_evaluations {
    using board_type = scoreboard<Eigen::VectorXd>;

public:
    [[nodiscard]] bool awaited() const { return !points_.empty() || old_.round_due(); }
    [[nodiscard]] bool has_unsent() const { return points_.has_unsent() || old_.round_due(); }
    [[nodiscard]] const old_result_pool<Lazy>& old() const { return old_; }

    void add_old(Eigen::VectorXd x, observation judged) { old_.add(std::move(x), std::move(judged)); }
    void lose(std::uint64_t tag) { points_.lose(tag); }
    void lose_all() { points_.lose_all(); }

    /// Whether the updater is to start afresh, since it holds old results that have been replaced. It says so once.
    bool take_restart() { return std::exchange(restart_, false); }
    std::vector<std::string> take_notes() { return std::exchange(notes_, {}); }

    /// A round of old results gets up to half of the budget that is left.
    std::optional<std::pair<Eigen::VectorXd, std::uint64_t>> next(const board_type& board, std::uint64_t job,
                                                                  std::int64_t in_flight) {
        if (old_.round_due() && !points_.awaits(for_old)) {
            const std::int64_t budget = board.options().max_evaluations;
            const std::int64_t most = budget > 0 ? std::max<std::int64_t>(1, (budget - board.evaluations()) / 2)
                                                 : std::numeric_limits<std::int64_t>::max();
            for (Eigen::VectorXd& x : old_.begin_round(static_cast<std::size_t>(most)))
                points_.add(std::move(x), for_old);
        }
        return points_.next(job, in_flight);
    }

    void receive(const box& space, const board_type& board, std::uint64_t tag, const Eigen::VectorXd& x,
                 const observation& judged) {
        const std::optional<int> owner = points_.answer(tag);
        if (owner == for_jacobian && jacobian_) {
            jacobian_->tell(space, x, judged);
            for (Eigen::VectorXd& probe : jacobian_->take_wanted()) points_.add(std::move(probe), for_jacobian);
        }
        if (owner != for_old) return;
        if (const score was = old_.replace(x, judged); !was.failed() && !board.noisy() && notes_left_-- > 0) {
            notes_.push_back(concat("the old result at ", coding<box>::show(space, x, false), " does not hold: it was ",
                                    score_text(was, board.sign()), ", and is now ", score_text(judged, board.sign())));
        }
        if (points_.awaits(for_old)) return;
        restart_ = true;
        if (const std::size_t dropped = old_.end_round(board.noisy()); dropped > 0)
            notes_.push_back(
                concat(dropped, " old results are left out, since those that were evaluated again fell short"));
    }

    /// The evaluations that a Jacobian at the best takes; 0 if none is to be had.
    static std::int64_t jacobian_cost(const box& space, const board_type& board) {
        const auto& best = board.best();
        if (!best || best->residuals.empty() || board.options().maximize) return 0;
        const std::int64_t count = std::ssize(jacobian_probes<Lazy>::real_parameters(space, best->x));
        return count > 0 ? 2 * count + 1 : 0;
    }

    /// Begins a Jacobian at the best, unless the last one holds there: at the end of the run, and on the way once the
    /// best has stood for a while, since the run may be stopped from outside.
    void plan_jacobian(const box& space, const board_type& board, bool ending) {
        const auto& best = board.best();
        if (!best || (jacobian_ && jacobian_->holds_at(best->x))) return;
        const std::int64_t cost = jacobian_cost(space, board);
        const std::int64_t now = board.evaluations();
        if (!ending && (board.noisy() || now < board.improved_at() + 3 * cost || now < next_jacobian_)) return;
        next_jacobian_ = now + 20 * cost;
        points_.cancel(for_jacobian);
        jacobian_probes<Lazy> probes(space, best->x, best->value, board.noisy(), jacobian_ ? &*jacobian_ : nullptr);
        for (Eigen::VectorXd& probe : probes.take_wanted()) points_.add(std::move(probe), for_jacobian);
        jacobian_ = std::move(probes);
    }

    [[nodiscard]] std::optional<fit_statistics> fit(const box& space, const board_type& board) const {
        const auto& best = board.best();
        if (!best || !jacobian_ || !jacobian_->holds_at(best->x)) return std::nullopt;
        return statistics_of<Lazy>(space, *jacobian_, best->value);
    }

private:
    static constexpr int for_old = 0;
    static constexpr int for_jacobian = 1;

    required_points<Eigen::VectorXd> points_;
    old_result_pool<Lazy> old_;
    std::optional<jacobian_probes<Lazy>> jacobian_;
    std::vector<std::string> notes_;
    std::int64_t next_jacobian_ = 0; ///< the evaluations before which none begins on the way
    std::int64_t notes_left_ = 3;
    bool restart_ = false;
};

} // namespace starling::asyncopt::detail
