#pragma once

#include <asyncopt/abort_run.hpp>
#include <asyncopt/detail/run/backend_traits.hpp>
#include <asyncopt/detail/run/default_updater.hpp>
#include <asyncopt/detail/run/run_controller.hpp>
#include <asyncopt/detail/run/run_request.hpp>
#include <asyncopt/evaluation.hpp>
#include <asyncopt/fitness.hpp>
#include <asyncopt/fitness_error.hpp>
#include <asyncopt/journal.hpp>
#include <asyncopt/options.hpp>
#include <asyncopt/result.hpp>
#include <asyncopt/runtime/any_validator.hpp>
#include <asyncopt/search.hpp>
#include <asyncopt/spaces/space.hpp>
#include <asyncopt/validators/validator.hpp>
#include <starling/support/require.hpp>

#include <concepts>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <type_traits>

namespace starling::asyncopt {

namespace detail {

/// Tells a policy from the options in a call. Their other concepts are asserted further in, where a mistake gets one
/// sentence in the place of a list of overloads.
template <class T>
concept not_options = !std::same_as<T, options>;

struct no_observer {};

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

/// Brings the policies to the fewest types, so that one compiled search serves many calls, and runs it on its back end.
template <class Fitness, search_space Space, class Updater, class Validator>
result<typename Space::genome_type>
dispatch(bool maximize, Fitness& fitness, const Space& space, const Updater& updater, const Validator& validator,
         const options& settings, const std::function<void(const evaluation<typename Space::genome_type>&)>& observer) {
    using domain = domain_of<Space>;
    const auto run = [&]<class U, class V>(const U& own_updater, const V& own_validator) {
        const std::string_view call = maximize ? "asyncopt::maximize" : "asyncopt::minimize";
        const run_request<Space, U, V> request{call, maximize, &space, &own_updater, &own_validator, observer};
        auto found = backend_traits<std::remove_const_t<Fitness>>::run(fitness, request, settings);
        require_best(call, found);
        return found;
    };
    const auto run_with = [&](const auto& own_updater) {
        if constexpr (std::same_as<Validator, any_validator>) {
            const std::optional<validation_rules> rules = chosen_rules(validator);
            return rules ? run(own_updater, *rules) : run(own_updater, no_validator{});
        } else if constexpr (std::same_as<Validator, no_validator>) {
            return run(own_updater, validator);
        } else {
            return run(own_updater, rules_of(validator));
        }
    };
    if constexpr (requires { requires std::same_as<state_of<Updater, domain>, any_state<domain>>; }) {
        return run_with(erase_updater<domain>(updater));
    } else {
        return run_with(updater);
    }
}

/// Gives each mistake in a call's types one sentence.
template <class Fitness, class Space, class Updater, class Validator, class Observer>
auto optimize(bool maximize, Fitness& fitness, const Space& space, const Updater& updater, const Validator& validator,
              const options& settings, [[maybe_unused]] Observer& observer) {
    using genome = typename Space::genome_type;
    constexpr bool validates = asyncopt::validator<Validator> || std::same_as<Validator, any_validator>;
    static_assert(search_space<Space>,
                  "asyncopt: a space needs `sample(random)`, `write(genome)` and `read(string_view)`");
    static_assert(validates, "asyncopt: a validator is optimistic, pessimistic, full_quorum or any_validator");
    static_assert(observer_of<Observer, Space>, "asyncopt: an observer must take a `const evaluation<Genome>&`");
    if constexpr (search_space<Space> && validates && observer_of<Observer, Space>) {
        std::function<void(const evaluation<genome>&)> observe;
        if constexpr (!std::same_as<Observer, no_observer>) {
            static_assert(
                std::is_void_v<std::invoke_result_t<Observer&, const evaluation<genome>&>>,
                "asyncopt: an observer returns nothing; to end the run, signal the stop token of its options");
            observe = [&](const evaluation<genome>& told) {
                try {
                    std::invoke(observer, told);
                } catch (const abort_run& asked) {
                    asked.rethrow_cause();
                }
            };
        }
        return dispatch(maximize, fitness, space, updater, validator, settings, observe);
    } else {
        return result<genome>{};
    }
}

} // namespace detail

// NOLINTBEGIN(*-missing-std-forward): the fitness is called in place, many times

/// Searches `space` for the lowest value of `fitness`, on threads that never wait for one another's evaluations.
///
/// The one fitness object is called from all threads at once, unless it comes from `per_worker`. An evaluation that
/// throws, times out or is not finite is a failure, and the run goes on; to end it, throw `abort_run`. The best is
/// evaluated again before it is reported. `observer` is shown each evaluation, one at a time; what it throws ends the
/// run.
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
