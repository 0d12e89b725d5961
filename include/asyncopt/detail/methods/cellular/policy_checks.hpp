#pragma once

#include <asyncopt/crossover/crossover.hpp>
#include <asyncopt/dead_cells.hpp>
#include <asyncopt/detail/methods/cellular/operators.hpp>
#include <asyncopt/mutation/mutation.hpp>
#include <asyncopt/replacement.hpp>
#include <asyncopt/selection/best_on_walk.hpp>
#include <asyncopt/selection/selection.hpp>
#include <asyncopt/topologies/complete.hpp>
#include <asyncopt/topologies/topology.hpp>

#include <concepts>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>

// A wrong policy of a cellular population gives one compiler error, which says what it lacks.
namespace starling::asyncopt::detail {

/// Whether the policies that do not depend on the space meet their concepts.
template <class Topology, class Selection, class Replacement>
concept valid_policies = topology<Topology> && selection_on<Selection, Topology> && replacement<Replacement> &&
                         std::copy_constructible<Selection> && std::copy_constructible<Replacement>;

/// Fails to compile with one sentence, for all that can be told without the space.
template <class Topology, class Selection, class Crossover, class Mutation, class Replacement>
consteval bool explain_policies() {
    if constexpr (topology<Topology>) {
        constexpr bool selects = selection_on<Selection, Topology>;
        constexpr bool replaces = replacement<Replacement>;
        constexpr bool copyable = std::copy_constructible<Selection> && std::copy_constructible<Crossover> &&
                                  std::copy_constructible<Mutation> && std::copy_constructible<Replacement>;
        static_assert(
            selects, "asyncopt: the selection has no `int operator()(topology, cell, score_of, random_stream&) const`");
        static_assert(!selects || replaces,
                      "asyncopt: the replacement has no `bool operator()(score child, score holder) const`");
        static_assert(!selects || !replaces || copyable,
                      "asyncopt: the selection, crossover, mutation and replacement must be copyable");
        return true;
    } else {
        return explain_topology<Topology>();
    }
}

/// Settings of a `cellular` in which `explain_policies` has found nothing wrong.
template <class Settings>
concept cellular_settings =
    requires(Settings cells) { cells.dead; } && std::copy_constructible<Settings> &&
    valid_policies<decltype(Settings::topology), decltype(Settings::selection), decltype(Settings::replacement)>;

template <class Settings, class Domain>
concept crossover_fits =
    crossover_of<decltype(crossover_for<Domain>(std::declval<Settings>().crossover)), typename Domain::genome_type>;

template <class Settings, class Domain>
concept mutation_fits = mutation_on<decltype(mutation_for<Domain>(std::declval<Settings>().mutation)), Domain>;

/// Takes the place of settings that have been refused, so that no further error follows.
struct stand_in_settings {
    struct no_change {
        void operator()(auto& /*x*/, const auto& /*other*/, random_stream& /*random*/) const {}
    };

    template <class Settings>
    stand_in_settings(const Settings& /*refused*/) {} // NOLINT(*-explicit-*)

    complete topology{1};
    best_on_walk selection;
    no_change crossover;
    no_change mutation;
    always replacement;
    double crossover_rate = 1;
    bool lazy = false;
    std::optional<std::int64_t> refresh;
    dead_cells dead;
};

template <class Settings, class Domain>
concept settings_for =
    cellular_settings<Settings> && crossover_fits<Settings, Domain> && mutation_fits<Settings, Domain>;

/// `Settings`, if all its policies work on `Domain`.
template <class Settings, class Domain>
using checked_settings = std::conditional_t<settings_for<Settings, Domain>, Settings, stand_in_settings>;

/// Fails to compile with one sentence on a crossover or mutation that does not fit the space.
template <class Settings, class Domain>
consteval bool explain_operators() {
    if constexpr (cellular_settings<Settings>) {
        constexpr bool crosses = crossover_fits<Settings, Domain>;
        constexpr bool mutates = mutation_fits<Settings, Domain>;
        static_assert(crosses, "asyncopt: this space needs a crossover with "
                               "`void operator()(genome&, const genome& mate, random_stream&) const`");
        static_assert(!crosses || mutates, "asyncopt: this space needs a mutation with "
                                           "`void operator()(genome&, const domain&, random_stream&) const`");
    }
    return true;
}

} // namespace starling::asyncopt::detail
