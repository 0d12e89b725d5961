#pragma once

#include <asyncopt/detail/search/coded_space.hpp>
#include <asyncopt/observation.hpp>
#include <asyncopt/score.hpp>
#include <asyncopt/spaces/space.hpp>
#include <starling/random.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace starling::asyncopt {

/// What an updater is told about its run before it starts.
struct run_plan {
    std::int64_t budget = 0; ///< the evaluations planned; 0 if unknown. A run may go on past them.
    bool noisy = false;      ///< the same point gives different values
};

namespace detail {

/// An updater's own budget, else the plan's, else a guess.
constexpr std::int64_t planned_budget(std::int64_t own, const run_plan& plan, std::int64_t guess) {
    if (own > 0) return own;
    return plan.budget > 0 ? plan.budget : guess;
}

template <class Updater, class Domain>
using state_of = decltype(std::declval<const Updater&>().start(std::declval<const Domain&>(), run_plan{}));

template <class State, class Genome>
using ask_result = decltype(std::declval<State&>().ask(std::declval<Genome&>(), std::declval<random_stream&>()));

template <class State, class Genome>
concept asks = requires { typename ask_result<State, Genome>; };

template <class State, class Genome>
concept tells_without_memo = std::is_void_v<ask_result<State, Genome>> &&
                             requires(State& state, const Genome& x, score result) { state.tell(x, result); };

template <class State, class Genome>
concept tells_with_memo = std::semiregular<ask_result<State, Genome>> &&
                          requires(State& state, const Genome& x, score result, const ask_result<State, Genome>& memo) {
                              state.tell(x, result, memo);
                          };

template <class Updater, class Domain>
concept updater_on = std::copy_constructible<state_of<Updater, Domain>> &&
                     (tells_without_memo<state_of<Updater, Domain>, typename Domain::genome_type> ||
                      tells_with_memo<state_of<Updater, Domain>, typename Domain::genome_type>);

} // namespace detail

/// Settings whose `start(domain, plan)` gives a copyable state with `ask(x, random)` and `tell(x, score[, memo])`.
/// `tell` may take an `observation` in the place of the score. The domain is that of the space's `coding`: a `region`
/// for a box, and by default the space itself. docs/asyncopt/extending.md has the table.
template <class Updater, class Space>
concept updater_for = search_space<Space> && detail::updater_on<Updater, detail::domain_of<Space>>;

} // namespace starling::asyncopt
