#pragma once

#include <asyncopt/coordinates.hpp>
#include <asyncopt/journal_file.hpp>
#include <asyncopt/old_result.hpp>

#include <chrono>
#include <cstdint>
#include <optional>
#include <stop_token>
#include <vector>

namespace starling::asyncopt {

/// The settings of `minimize` and `maximize`. By default only the budget stops a run.
struct options {
    std::int64_t max_evaluations = 10'000; ///< repeats count, and so do failures that are the point's
    std::optional<double> target{};        ///< stop at a feasible value that is this good or better
    std::uint64_t seed = 0;                ///< with one thread, it fixes the whole run
    int threads = 0;                       ///< 0: OpenMP's count

    std::optional<std::chrono::duration<double>> max_time{}; ///< end the run after this long
    std::int64_t stall_evaluations = 0; ///< stop after this many in a row that do not improve the best; 0: never
    std::stop_token stop{};             ///< end the run once this is signalled

    /// An evaluation that takes longer fails. Its context's token is signalled; nothing can end it by force.
    std::optional<std::chrono::duration<double>> timeout{};
    /// Give up if this many fail before one succeeds. 0: a fifth of the budget, but from 50 to 1,000.
    std::int64_t max_initial_failures = 0;

    std::vector<coordinates> starts{}; ///< points to evaluate first and to search on from
    bool noisy = false;                ///< the fitness varies by chance: judge points by their mean
    bool history = false;              ///< fill `result.history`
    bool progress = false;             ///< show a progress line on standard error

    journal_file journal{}; ///< record the run there, and go on from what it holds

    /// Stop after waiting this long for a fitness that fails where it has worked. Unset: as long as the run has taken,
    /// but from a minute to an hour.
    std::optional<std::chrono::duration<double>> max_outage{};
    /// Without a `timeout`, an evaluation is taken to hang after ten times the slowest that has finished, but no sooner
    /// than this.
    std::chrono::duration<double> hang_after = std::chrono::minutes(1);

    /// Results to search on from, as `read_results` gives them. They cost no budget, but the best is evaluated again.
    std::vector<old_result> from{};
};

} // namespace starling::asyncopt
