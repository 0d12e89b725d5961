#pragma once

#include <asyncopt/job.hpp>
#include <asyncopt/site.hpp>
#include <starling/support/require.hpp>

#include <concepts>
#include <cstdint>
#include <stop_token>
#include <utility>

namespace starling::asyncopt {

/// The optional second argument of a fitness. A batch gets that of its first job.
struct context {
    std::uint64_t job_id = 0;
    std::uint64_t seed = 0; ///< differs between jobs, and follows from the run's seed
    worker_id worker = 0;   ///< from 0 to the number of threads less 1
    /// Signalled when the result is no longer wanted: the run is ending, `timeout` has passed, or it seems to hang.
    /// To give up, throw or return a failure; a number is taken at its word.
    std::stop_token stop{};
    asyncopt::site site{};        ///< for an environment that changes across cells or islands, or over time
    std::stop_token called_off{}; ///< signalled before `stop`, if the reason is that the run is ending
};

namespace detail {

template <std::move_constructible Factory>
struct per_worker_fitness {
    Factory factory;
};

template <std::move_constructible Function>
struct batch_fitness {
    Function function;
    std::int64_t size;
};

} // namespace detail

/// Gives each thread a fitness of its own, for one that has scratch space or is not thread-safe. `factory()` or
/// `factory(worker)` is called once on each thread, never on two at once; what it throws ends the run.
template <std::move_constructible Factory>
detail::per_worker_fitness<Factory> per_worker(Factory factory) {
    return {std::move(factory)};
}

/// Marks a fitness that takes up to `size` points, one per row, and returns a range with one value or outcome for each.
/// A size of 0 means 32, or fewer if the budget is small.
template <std::move_constructible Function>
detail::batch_fitness<Function> batch(Function function, std::int64_t size = 0) {
    support::require_between("asyncopt::batch", "size", size, 0, 1'000'000);
    return {std::move(function), size};
}

} // namespace starling::asyncopt
