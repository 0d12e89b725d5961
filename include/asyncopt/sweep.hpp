#pragma once

#include <asyncopt/detail/methods/cellular/synchronous_grid.hpp>
#include <asyncopt/detail/search/scoring.hpp>
#include <asyncopt/fitness_error.hpp>
#include <asyncopt/result.hpp>
#include <asyncopt/score.hpp>
#include <asyncopt/solution.hpp>
#include <asyncopt/spaces/space.hpp>
#include <asyncopt/stop_reason.hpp>
#include <asyncopt/sweep_options.hpp>
#include <asyncopt/updaters/cellular.hpp>
#include <starling/support/require.hpp>
#include <starling/support/text.hpp>
#include <starling/support/threads.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string_view>
#include <tuple>
#include <utility>

namespace starling::asyncopt {

/// Runs a `cellular` population in lock step, for a fitness so cheap that asking and telling would cost more. The
/// fitness is called from all threads at once. A seed gives the same run on any number of them.
template <std::move_constructible Fitness, search_space Space, class Cellular>
class sweep {
    static_assert(
        requires(Cellular cells) { cells.dead; },
        "asyncopt: a sweep runs a `cellular` population; for a panmictic one, give it the topology `complete`");
    static constexpr std::string_view call = "asyncopt::sweep";

public:
    using genome_type = typename Space::genome_type;

    /// Throws argument_error for settings that cannot work.
    sweep(Fitness fitness, const Space& space, const Cellular& cells, sweep_options options = {})
        : grid_(std::move(fitness), space, cells), options_(std::move(options)) {
        if constexpr (requires { space.cheap_constraints(); }) {
            support::require(space.cheap_constraints().empty(), call,
                             ": it takes no cheap constraints; return them by `constrained`, or use minimize");
        }
        support::require_at_least(call, "max_evaluations", options_.max_evaluations, 0);
        support::require_setting(!std::isnan(options_.target.value_or(0)), call, "target", "nan",
                                 " can never be met; give a number or leave it unset");
        support::require_at_least(call, "max_initial_failures", options_.max_initial_failures, 0);
        if (options_.max_initial_failures == 0)
            options_.max_initial_failures = std::max<std::int64_t>(1000, 10 * std::int64_t{grid_.rules().living()});
        options_.threads = support::thread_count(call, options_.threads);
        if (options_.max_evaluations == 0) options_.max_evaluations = 1000 * std::int64_t{grid_.rules().living()};
    }

    /// Makes the next generation; the first is random. False, with nothing done, once a stopping rule is met.
    /// Throws fitness_error if the first `max_initial_failures` evaluations all fail, or all that there are.
    bool step() {
        if (done()) return false;
        const auto start = std::chrono::steady_clock::now();
        const std::int64_t before = so_far_.evaluations;
        const int end = affordable_cells();
        // Values from before a refresh are out of date, or lucky.
        const bool anew = grid_.rules().refreshes(generations_) && end == population();
        const auto& blocks = grid_.step(
            {generations_, end, anew ? score{} : record_, sign(), options_.seed, options_.threads, options_.stop});
        const bool stopped = options_.stop.stop_requested(); // a fitness may then give up, which is no failure
        if (anew && !stopped) std::tie(record_, best_) = std::pair(score{}, std::nullopt);
        for (const auto& block : blocks) count(block, stopped);
        ++generations_;
        idle_ = so_far_.evaluations > before ? 0 : idle_ + 1;
        so_far_.seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        if (so_far_.failures == so_far_.evaluations &&
            so_far_.failures >= std::min(options_.max_initial_failures, options_.max_evaluations)) {
            throw fitness_error(support::concat(call, ": all ", so_far_.failures,
                                                " evaluations failed; the first: ", so_far_.first_failure));
        }
        return true;
    }

    /// Steps until a stopping rule is met.
    result<genome_type> run() {
        while (step()) {}
        result<genome_type> found = so_far_;
        static_cast<solution<genome_type>&>(found) = best_.value_or(solution<genome_type>{});
        found.reason = reason().value_or(stop_reason::budget);
        return found;
    }

    /// `stall` means that a lazy population has bred nothing new for 1,000 generations.
    [[nodiscard]] std::optional<stop_reason> reason() const {
        if (options_.target && record_ <= score{sign() * *options_.target, 0}) return stop_reason::target;
        if (so_far_.evaluations >= options_.max_evaluations) return stop_reason::budget;
        if (idle_ >= 1000) return stop_reason::stall;
        return options_.stop.stop_requested() ? std::optional(stop_reason::requested) : std::nullopt;
    }

    [[nodiscard]] bool done() const { return reason().has_value(); }

    /// The best that has been evaluated, since the last refresh if there are any.
    [[nodiscard]] const std::optional<solution<genome_type>>& best() const { return best_; }

    [[nodiscard]] std::int64_t generations() const { return generations_; }
    [[nodiscard]] std::int64_t evaluations() const { return so_far_.evaluations; }
    [[nodiscard]] std::int64_t population() const { return grid_.rules().size(); }
    [[nodiscard]] const auto& topology() const { return grid_.rules().settings().topology; }

    /// What a cell holds; nothing if it is dead or empty.
    [[nodiscard]] std::optional<solution<genome_type>> member(std::int64_t cell) const {
        support::require_between(call, "cell", cell, 0, population() - 1);
        genome_type x{};
        const score held = grid_.member(static_cast<int>(cell), x);
        return held.failed() ? std::nullopt : std::optional(detail::solution_of(std::move(x), held, sign()));
    }

private:
    [[nodiscard]] double sign() const { return options_.maximize ? -1 : 1; }

    void count(const detail::block_result<genome_type>& block, bool stopped) {
        so_far_.evaluations += block.evaluations - (stopped ? block.failures : 0);
        if (!stopped && block.failures > 0) {
            if (so_far_.failures == 0) so_far_.first_failure = block.first_failure;
            so_far_.failures += block.failures;
        }
        if (record_ <= block.best) return;
        record_ = block.best;
        best_ = detail::solution_of(block.x, record_, sign());
    }

    /// The budget may end within a generation.
    [[nodiscard]] int affordable_cells() const {
        std::int64_t left = options_.max_evaluations - so_far_.evaluations;
        if (left >= grid_.rules().living()) return grid_.rules().size();
        int end = 0;
        for (; left > 0; ++end) left -= grid_.rules().alive(end) ? 1 : 0;
        return end;
    }

    detail::synchronous_grid<Fitness, Space, Cellular> grid_;
    sweep_options options_;
    result<genome_type> so_far_;
    std::optional<solution<genome_type>> best_;
    score record_;
    std::int64_t generations_ = 0;
    std::int64_t idle_ = 0;
};

} // namespace starling::asyncopt
