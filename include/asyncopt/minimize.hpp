#pragma once

#include <asyncopt/detail/run/default_updater.hpp>
#include <asyncopt/detail/run/run_controller.hpp>
#include <asyncopt/detail/run/run_request.hpp>
#include <asyncopt/evaluation.hpp>
#include <asyncopt/fitness.hpp>
#include <asyncopt/fitness_error.hpp>
#include <asyncopt/journal.hpp>
#include <asyncopt/options.hpp>
#include <asyncopt/result.hpp>
#include <asyncopt/search.hpp>
#include <asyncopt/spaces/space.hpp>
#include <asyncopt/validators/validator.hpp>
#include <starling/support/require.hpp>

#include <concepts>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace starling::asyncopt {

namespace detail {

/// Tells a policy from the options in a call. Their other concepts are asserted further in, where a mistake gets one
/// sentence in the place of a list of overloads.
template <class T>
concept not_options = !std::same_as<T, options>;

template <class Observer, class Space>
concept observer_of =
    std::same_as<Observer, no_observer> || std::invocable<Observer&, const evaluation<typename Space::genome_type>&>;

/// Throws for a run that ended by itself with nothing to show.
template <std::semiregular Genome>
void require_best(std::string_view call, const result<Genome>& found) {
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

template <class Fitness, class Space, class Updater, class Validator, class Observer>
auto optimize(bool maximize, Fitness& fitness, const Space& space, const Updater& updater, const Validator& validator,
              const options& settings, Observer& observer) {
    using genome = typename Space::genome_type;
    static_assert(search_space<Space>, "asyncopt: a space needs `sample(random)`, `write(genome)` and `read(text)`");
    static_assert(asyncopt::validator<Validator>, "asyncopt: a validator is optimistic, pessimistic or full_quorum");
    static_assert(observer_of<Observer, Space>, "asyncopt: an observer must take a `const evaluation<Genome>&`");
    if constexpr (search_space<Space> && asyncopt::validator<Validator> && observer_of<Observer, Space>) {
        const std::string_view call = maximize ? "asyncopt::maximize" : "asyncopt::minimize";
        const run_request<Space, Updater, Validator, Observer> task{call,     maximize,   &space,
                                                                    &updater, &validator, &observer};
        result<genome> found = backend_traits<std::remove_const_t<Fitness>>::run(fitness, task, settings);
        require_best(call, found);
        return found;
    } else {
        return result<genome>{};
    }
}

} // namespace detail

// NOLINTBEGIN(*-missing-std-forward): the fitness is called in place, many times

/// Searches `space` for the lowest value of `fitness`, on threads that never wait for one another's evaluations.
///
/// The one fitness object is called from all threads at once, unless it comes from `per_worker`. An evaluation that
/// throws, times out or is not finite is a failure, and the run goes on. The best is evaluated again before it is
/// reported. `observer` is shown each evaluation, one at a time; what it throws ends the run.
///
/// Throws argument_error before any evaluation for settings that cannot work, and fitness_error if all fail, or if
/// the results for one point contradict each other.
template <class Fitness, class Space, detail::not_options Updater, class Observer = detail::no_observer>
result<typename Space::genome_type> minimize(Fitness&& fitness, const Space& space, const Updater& updater,
                                             const options& settings = {}, Observer observer = {}) {
    return detail::optimize(false, fitness, space, updater, no_validator{}, settings, observer);
}

/// The same, with the default updater.
template <class Fitness, class Space, class Observer = detail::no_observer>
result<typename Space::genome_type> minimize(Fitness&& fitness, const Space& space, const options& settings = {},
                                             Observer observer = {}) {
    return detail::optimize(false, fitness, space, detail::default_updater<Space>{}, no_validator{}, settings,
                            observer);
}

/// The same, with a validator, to which each thread is a worker.
template <class Fitness, class Space, detail::not_options Updater, detail::not_options Validator,
          class Observer = detail::no_observer>
result<typename Space::genome_type> minimize(Fitness&& fitness, const Space& space, const Updater& updater,
                                             const Validator& validator, const options& settings = {},
                                             Observer observer = {}) {
    return detail::optimize(false, fitness, space, updater, validator, settings, observer);
}

/// As `minimize`, for the highest value. The target is met at or above it.
template <class Fitness, class Space, detail::not_options Updater, class Observer = detail::no_observer>
result<typename Space::genome_type> maximize(Fitness&& fitness, const Space& space, const Updater& updater,
                                             const options& settings = {}, Observer observer = {}) {
    return detail::optimize(true, fitness, space, updater, no_validator{}, settings, observer);
}

/// The same, with the default updater.
template <class Fitness, class Space, class Observer = detail::no_observer>
result<typename Space::genome_type> maximize(Fitness&& fitness, const Space& space, const options& settings = {},
                                             Observer observer = {}) {
    return detail::optimize(true, fitness, space, detail::default_updater<Space>{}, no_validator{}, settings, observer);
}

/// The same, with a validator, to which each thread is a worker.
template <class Fitness, class Space, detail::not_options Updater, detail::not_options Validator,
          class Observer = detail::no_observer>
result<typename Space::genome_type> maximize(Fitness&& fitness, const Space& space, const Updater& updater,
                                             const Validator& validator, const options& settings = {},
                                             Observer observer = {}) {
    return detail::optimize(true, fitness, space, updater, validator, settings, observer);
}

// NOLINTEND(*-missing-std-forward)

} // namespace starling::asyncopt
