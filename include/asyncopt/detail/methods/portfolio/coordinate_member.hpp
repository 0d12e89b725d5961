#pragma once

#include <asyncopt/detail/methods/common/concurrency_estimator.hpp>
#include <asyncopt/detail/methods/common/dense.hpp>
#include <asyncopt/detail/methods/common/operators.hpp>
#include <asyncopt/detail/methods/coordinate/additivity_test.hpp>
#include <asyncopt/detail/methods/coordinate/axis_profile.hpp>
#include <asyncopt/detail/methods/portfolio/context.hpp>
#include <asyncopt/detail/methods/portfolio/member.hpp>
#include <asyncopt/score.hpp>
#include <starling/random.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <utility>
#include <variant>
#include <vector>

namespace starling::asyncopt::detail {

/// Coordinate search: interleaved global line searches along the axes through the best point. It finds the global
/// minimum of a function whose parameters hardly interact, and moves integers and crosses plateaus on any other.
///
/// While its moves keep helping, it takes nearly all jobs if an `additivity_test` says that the function is separable,
/// and otherwise gets a good share for a limited trial. Moves that helped a point which has since been overtaken are
/// *merged*: tried again, together, on the new best.
class coordinate_member : public member_defaults {
    struct test_job {
        std::size_t corner = 0;
        std::int64_t test = 0;
    };
    struct axis_job {
        Eigen::Index axis = 0;
        double from = 0; ///< the coordinate before the move
    };
    struct merge_job {
        std::vector<Eigen::Index> axes;
        double predicted_gain = 0;
    };

public:
    struct memo {
        std::int64_t ask_index = 0;
        score base{};
        std::variant<std::monostate, test_job, axis_job, merge_job> job{};
    };

    static constexpr allocation_terms terms{
        .early_weight = 0.04, .late_weight = 0.04, .base_half_life = 200, .success_bonus = 3.5, .bonus_half_life = 100};

    explicit coordinate_member(const portfolio_context& now)
        : profiles_(static_cast<std::size_t>(now.domain.dimension())) {}

    /// The first test follows the first step of the opening descent, which solves a separable quadratic.
    [[nodiscard]] double suitability(const portfolio_context& now) const {
        const double d = now.dimension();
        const double jobs = now.jobs_at_once;
        const auto spent = static_cast<double>(now.spent);
        if (tests_ == 0) return spent > 2 * d + 8 ? 1e5 : 0;
        if (test_ && tests_ == 1) return test_->all_sent() ? 100 : 1e5;
        if (separable()) return 1 + 20'000 * fading(since_success_, 20 * d + 2 * jobs, 8);
        if (spent < 9 * jobs) return 1;
        return 1 + 250 * std::pow(jobs, 0.1) * fading(results_, 60 * (d + jobs), 4) *
                       fading(since_success_, 8 * d + 2 * jobs, 8);
    }

    static double results_per_success(const portfolio_context& now) {
        return 5 * now.dimension() + 2 * now.jobs_at_once;
    }

    static bool would_use(const vector& /*x*/, score result, const memo& /*sent*/) { return !result.failed(); }

    memo ask(vector& x, random_stream& random, const portfolio_context& now) {
        memo sent{.ask_index = concurrency_.enter(), .base = now.best.result.rank()};
        if (!test_ && sent.ask_index >= next_test_) {
            test_.emplace(now.best, now.domain, random);
            next_test_ = 2 * sent.ask_index + 10 * x.size() + 30;
            ++tests_;
        }
        if (test_ && (!test_->all_sent() || tests_ == 1 || random.chance(1 / std::sqrt(concurrency_.size())))) {
            sent.job = test_job{test_->ask(x), tests_};
            return sent;
        }
        x = now.best.x;
        lost_before_ = sent.ask_index - std::lround(3 * (concurrency_.size() - 1));
        if (std::optional<merge_job> merge = next_merge(x, sent.ask_index, now)) {
            sent.job = std::move(*merge);
            return sent;
        }
        const auto [axis, place] = next_move(random, now);
        profiles_[static_cast<std::size_t>(axis)].reserve(place, sent.ask_index);
        sent.job = axis_job{axis, std::exchange(x[axis], place)};
        return sent;
    }

    void tell(const evaluated_point& seen, const memo& sent, const portfolio_context& /*now*/) {
        concurrency_.leave(sent.ask_index);
        ++results_;
        const score result = seen.result;
        since_success_ = clearly_better(result, sent.base) ? 0 : since_success_ + 1;
        if (const auto* const move = std::get_if<axis_job>(&sent.job)) {
            axis_profile& line = profiles_[static_cast<std::size_t>(move->axis)];
            line.release(sent.ask_index, 0);
            if (const auto rise = rise_of(result, sent.base))
                line.add(seen.x[move->axis], move->from, *rise,
                         std::clamp<std::size_t>(1'000'000 / profiles_.size(), 16, 300));
            if (result < sent.base) improved_.insert(move->axis);
        } else if (const auto* const merge = std::get_if<merge_job>(&sent.job)) {
            const bool held = rise_of(result, sent.base).value_or(0) < -merge->predicted_gain / 2;
            for (const Eigen::Index axis : merge->axes) {
                if (!held) profiles_[static_cast<std::size_t>(axis)].clear();
            }
        } else if (const auto& corner = std::get<test_job>(sent.job); test_ && corner.test == tests_) {
            test_->tell(corner.corner, result);
            if (!test_->complete()) return;
            interaction_ = test_->interaction();
            test_.reset();
        }
    }

private:
    [[nodiscard]] bool separable() const { return interaction_ < 1e-6; }

    /// Empty unless both are feasible.
    static std::optional<double> rise_of(score result, score base) {
        return result.feasible() && base.feasible() ? std::optional(result.value - base.value) : std::nullopt;
    }

    /// The profile of an axis, brought up to date.
    axis_profile& profile(Eigen::Index axis, const portfolio_context& now) {
        axis_profile& line = profiles_[static_cast<std::size_t>(axis)];
        line.follow(now.best.x[axis], now.domain.width(axis) / 300);
        line.release(-1, lost_before_);
        return line;
    }

    /// Makes all the moves in `x` that are known to help, if there are any. With many jobs out, merges are spaced, and
    /// the same one is sent again only after a while.
    std::optional<merge_job> next_merge(vector& x, std::int64_t ask_index, const portfolio_context& now) {
        if (ask_index < next_merge_ || improved_.empty()) return std::nullopt;
        merge_job merge;
        vector merged = x;
        for (const Eigen::Index axis : std::exchange(improved_, {})) {
            const line_sample lowest = profile(axis, now).lowest();
            if (-lowest.value <= tolerance(now)) continue;
            merged[axis] = lowest.place;
            improved_.insert(axis);
            merge.axes.push_back(axis);
            merge.predicted_gain -= lowest.value;
        }
        const std::int64_t pause = std::lround(concurrency_.size() / 4);
        if (merge.axes.empty() || (merged == last_merge_ && ask_index <= next_merge_ + pause)) return std::nullopt;
        next_merge_ = ask_index + 1 + std::min<std::int64_t>(10, pause);
        x = last_merge_ = merged;
        return merge;
    }

    static bool counts(Eigen::Index i, const portfolio_context& now) {
        if (!now.domain.resolve) return true;
        vector values = now.best.x;
        now.domain.resolve(values);
        return !std::isnan(values[i]);
    }

    static double tolerance(const portfolio_context& now) { return 1e-13 * std::abs(now.best.result.value); }

    /// Axes take turns, but one that has no more than a finished dip is mostly passed over.
    std::pair<Eigen::Index, double> next_move(random_stream& random, const portfolio_context& now) {
        for (int skipped = 0;; ++skipped) {
            const Eigen::Index i = std::exchange(next_axis_, (next_axis_ + 1) % now.domain.dimension());
            if (skipped < 20 && !counts(i, now)) continue;
            if (now.domain.is_choice(i)) return {i, other_option(now.domain, i, now.best.x[i], random)};
            const axis_profile& line = profile(i, now);
            const double step = now.domain.step[i];
            const double resolution = std::max(step / 2, 1e-15 * std::abs(now.best.x[i]));
            const bool unimodal = line.unimodal();
            if (!separable() && random.chance(0.1)) return {i, local_move(i, random, now)};
            if (const auto place = line.parabolic_step(tolerance(now), resolution, random);
                place && random.chance(0.95))
                return {i, *place};
            if (unimodal && skipped < 20 && random.chance(0.6)) continue;
            const auto place = line.split(now.domain.low()[i], now.domain.high()[i], resolution, random);
            return {i, place ? *place : local_move(i, random, now)};
        }
    }

    /// A step of any size from a thousandth to a fifth of the window, and at least to the next integer.
    static double local_move(Eigen::Index i, random_stream& random, const portfolio_context& now) {
        const double width = now.domain.width(i);
        const double step = std::max(now.domain.step[i], width * std::pow(10, random.uniform(-3, -0.7)));
        return moved_along_axis(now.domain, i, now.best.x[i], random.chance(0.5) ? step : -step);
    }

    std::vector<axis_profile> profiles_;
    std::set<Eigen::Index> improved_; ///< axes that may have a move to merge
    std::optional<additivity_test> test_;
    concurrency_estimator concurrency_;
    std::int64_t tests_ = 0;
    std::int64_t next_test_ = 0;   ///< the ask that begins it
    std::int64_t lost_before_ = 0; ///< jobs of earlier asks are taken to be lost
    Eigen::Index next_axis_ = 0;
    double results_ = 0;
    double since_success_ = 0;
    double interaction_ = 1;      ///< as of the last test
    std::int64_t next_merge_ = 0; ///< the first ask that may be one
    vector last_merge_ = vector::Zero(std::ssize(profiles_));
};

} // namespace starling::asyncopt::detail
