#pragma once

#include <asyncopt/detail/alarm_clock.hpp>
#include <asyncopt/detail/default_updater.hpp>
#include <asyncopt/detail/evaluator.hpp>
#include <asyncopt/detail/monitor.hpp>
#include <asyncopt/detail/worker_pool.hpp>
#include <asyncopt/evaluation.hpp>
#include <asyncopt/fitness.hpp>
#include <asyncopt/fitness_error.hpp>
#include <asyncopt/journal.hpp>
#include <asyncopt/options.hpp>
#include <asyncopt/result.hpp>
#include <asyncopt/search.hpp>
#include <asyncopt/spaces/space.hpp>
#include <asyncopt/validators/validator.hpp>
#include <starling/detail/require.hpp>
#include <starling/detail/threads.hpp>

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <limits>
#include <mutex>
#include <string_view>

namespace starling::asyncopt {

namespace detail {

/// Tells the updater from the options in a call. `search` explains what else an updater lacks.
template <class T>
concept not_options = !std::same_as<T, options>;

template <class Observer, class Space>
concept observer_of =
    std::same_as<Observer, no_observer> || std::invocable<Observer&, const evaluation<typename Space::genome_type>&>;

inline void check(std::string_view call, const options& settings) {
    require_between(call, "max_evaluations", settings.max_evaluations, 1, 1'000'000'000'000'000'000);
    if (const auto time = settings.max_time)
        require(time->count() > 0, call, ": max_time = ", time->count(), " s must be above 0");
    if (const auto time = settings.timeout)
        require(time->count() > 0, call, ": timeout = ", time->count(), " s must be above 0");
}

/// Throws for a run that ended by itself with nothing to show.
template <std::semiregular Genome>
void require_best(std::string_view call, const result<Genome>& found) {
    if (found.reason == stop_reason::failures && found.resumed > 0) {
        const std::int64_t fresh = found.evaluations - found.resumed;
        throw fitness_error(concat(call, ": all ",
                                   fresh > 0 ? concat(fresh, " evaluations since the journal was resumed failed")
                                             : concat(found.resumed, " evaluations in the journal failed, and its "
                                                                     "budget is spent; raise that, or delete the file"),
                                   "; the first: ", found.first_failure));
    }
    if (found.samples > 0 || found.reason == stop_reason::requested) return;
    if (found.failures > 0 && found.failures == found.evaluations) {
        throw fitness_error(
            concat(call, ": all ", found.failures, " evaluations failed; the first: ", found.first_failure));
    }
    if (found.reason != stop_reason::no_quorum) return;
    throw fitness_error(concat(call, ": no quorum confirmed any of ", found.evaluations, " evaluations; ",
                               found.audit.undecided,
                               " points had results that disagreed. If the fitness varies from "
                               "call to call, have it draw from context.seed, or raise the validator's tolerance. "
                               "If the budget ran out first, raise that"));
}

template <class Fitness, search_space Space, class Updater, validator Validator, observer_of<Space> Observer>
auto optimize(bool maximize, Fitness& fitness, const Space& space, const Updater& updater, const Validator& validator,
              const options& settings, Observer& observer) {
    using genome = typename Space::genome_type;
    const std::string_view call = maximize ? "asyncopt::maximize" : "asyncopt::minimize";
    check(call, settings);
    const auto threads =
        std::min<std::int64_t>(starling::detail::thread_count(call, settings.threads), settings.max_evaluations);
    const search_options limits{.max_evaluations = settings.max_evaluations,
                                .target = settings.target,
                                .seed = settings.seed,
                                .stall_evaluations = settings.stall_evaluations,
                                .max_initial_failures = settings.max_initial_failures,
                                .noisy = settings.noisy,
                                .maximize = maximize,
                                .max_in_flight = std::numeric_limits<std::int64_t>::max()}; // threads lose no jobs
    alarm_clock alarms;
    monitor<journal<Space, Updater, Validator>, Observer> source(space, updater, validator, limits, settings, observer,
                                                                 alarms);
    if constexpr (std::same_as<genome, Eigen::VectorXd>) {
        for (const coordinates& start : settings.starts) source.suggest(start.vector());
    } else {
        require(settings.starts.empty(), call,
                ": starts holds vectors, which this space does not search; use search::suggest");
    }

    worker_pool pool(source, source.halt());
    std::mutex making;
    pool.run(static_cast<int>(threads), [&](worker_id worker) {
        decltype(auto) mine = fitness_for(fitness, worker, making);
        evaluator<genome> evaluate({source.halt().get_token(), settings.timeout, &alarms}, worker);
        pool.serve(worker, jobs_per_call(mine, settings.max_evaluations / threads),
                   [&](const auto& jobs, auto& results) { evaluate(mine, jobs, results); });
    });

    result<genome> found = source.finish();
    require_best(call, found);
    return found;
}

} // namespace detail

// NOLINTBEGIN(*-missing-std-forward): the fitness is called in place, many times

/// Searches `space` for the lowest value of `fitness`, on threads that never wait for one another's evaluations.
///
/// The one fitness object is called from all threads at once, unless it comes from `per_worker`. An evaluation that
/// throws, times out or is not finite is a failure: it is counted, and the run goes on. `observer` is shown each
/// evaluation, one at a time; what it throws ends the run.
///
/// Throws argument_error before any evaluation for settings that cannot work, and fitness_error if all fail.
template <class Fitness, search_space Space, detail::not_options Updater,
          detail::observer_of<Space> Observer = detail::no_observer>
result<typename Space::genome_type> minimize(Fitness&& fitness, const Space& space, const Updater& updater,
                                             const options& settings = {}, Observer observer = {}) {
    return detail::optimize(false, fitness, space, updater, no_validator{}, settings, observer);
}

/// The same, with the default updater.
template <class Fitness, search_space Space, detail::observer_of<Space> Observer = detail::no_observer>
result<typename Space::genome_type> minimize(Fitness&& fitness, const Space& space, const options& settings = {},
                                             Observer observer = {}) {
    return detail::optimize(false, fitness, space, detail::default_updater<Space>{}, no_validator{}, settings,
                            observer);
}

/// The same, with a validator, to which each thread is a worker.
template <class Fitness, search_space Space, detail::not_options Updater, validator Validator,
          detail::observer_of<Space> Observer = detail::no_observer>
result<typename Space::genome_type> minimize(Fitness&& fitness, const Space& space, const Updater& updater,
                                             const Validator& validator, const options& settings = {},
                                             Observer observer = {}) {
    return detail::optimize(false, fitness, space, updater, validator, settings, observer);
}

/// As `minimize`, for the highest value. The target is met at or above it.
template <class Fitness, search_space Space, detail::not_options Updater,
          detail::observer_of<Space> Observer = detail::no_observer>
result<typename Space::genome_type> maximize(Fitness&& fitness, const Space& space, const Updater& updater,
                                             const options& settings = {}, Observer observer = {}) {
    return detail::optimize(true, fitness, space, updater, no_validator{}, settings, observer);
}

/// The same, with the default updater.
template <class Fitness, search_space Space, detail::observer_of<Space> Observer = detail::no_observer>
result<typename Space::genome_type> maximize(Fitness&& fitness, const Space& space, const options& settings = {},
                                             Observer observer = {}) {
    return detail::optimize(true, fitness, space, detail::default_updater<Space>{}, no_validator{}, settings, observer);
}

/// The same, with a validator, to which each thread is a worker.
template <class Fitness, search_space Space, detail::not_options Updater, validator Validator,
          detail::observer_of<Space> Observer = detail::no_observer>
result<typename Space::genome_type> maximize(Fitness&& fitness, const Space& space, const Updater& updater,
                                             const Validator& validator, const options& settings = {},
                                             Observer observer = {}) {
    return detail::optimize(true, fitness, space, updater, validator, settings, observer);
}

// NOLINTEND(*-missing-std-forward)

} // namespace starling::asyncopt
