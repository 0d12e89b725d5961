#pragma once

#include <asyncopt/dead_cells.hpp>
#include <asyncopt/detail/methods/cellular/operators.hpp>
#include <asyncopt/detail/methods/cellular/policy_checks.hpp>
#include <asyncopt/detail/methods/cellular/state.hpp>
#include <asyncopt/replacement.hpp>
#include <asyncopt/selection/best_on_walk.hpp>
#include <asyncopt/topologies/topology.hpp>
#include <asyncopt/topologies/x_net.hpp>
#include <asyncopt/updaters/updater.hpp>

#include <concepts>
#include <cstdint>
#include <optional>

namespace starling::asyncopt {

namespace detail {

template <class Topology>
Topology default_topology() {
    if constexpr (std::same_as<Topology, x_net>) {
        return {32, 32};
    } else {
        return {};
    }
}

} // namespace detail

/// A cellular genetic algorithm: one genome in each cell of a topology, which mates only with those nearby. Niches
/// form, and diversity lasts. It is an updater, and the settings of a `sweep`.
///
/// Left out, crossover and mutation are `two_point` and `bit_flip` for bits, and `blend` and `gaussian` for a box.
template <class Topology = x_net, class Selection = best_on_walk, class Crossover = detail::automatic,
          class Mutation = detail::automatic, class Replacement = if_not_worse>
struct cellular {
    static_assert(detail::explain_policies<Topology, Selection, Crossover, Mutation, Replacement>());

    Topology topology = detail::default_topology<Topology>();
    Selection selection{};
    Crossover crossover{};
    Mutation mutation{};
    Replacement replacement{};
    double crossover_rate = 1; ///< the share of children that have two parents
    bool lazy = false;         ///< a child that equals a parent inherits its value, and is not evaluated
    /// After every this many generations, the holders are evaluated again. 0: never. Unset, it is 4 in a
    /// `noisy` run and otherwise 0.
    std::optional<std::int64_t> refresh{};
    dead_cells dead{};

    template <class Domain>
    [[nodiscard]] auto start(const Domain& domain, const run_plan& plan) const {
        detail::checked_settings<cellular, Domain> own = *this;
        if (plan.noisy && !refresh) own.refresh = 4;
        return detail::cellular_state<Domain, cellular>(own, domain);
    }
};

} // namespace starling::asyncopt
