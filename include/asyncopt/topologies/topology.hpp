#pragma once

#include <starling/support/require.hpp>

#include <concepts>
#include <cstdint>
#include <string_view>

namespace starling::asyncopt {

/// Who is next to whom, among cells or islands that are numbered from 0.
template <class T>
concept topology = std::copy_constructible<T> && requires(const T& graph, int cell, int k) {
    { graph.size() } -> std::same_as<int>;
    { graph.degree(cell) } -> std::same_as<int>;
    { graph.neighbor(cell, k) } -> std::same_as<int>;
};

namespace detail {

/// Fails to compile with one sentence on the first thing that a topology lacks.
template <class T>
consteval bool explain_topology() {
    constexpr bool size = requires(const T& graph) {
        { graph.size() } -> std::same_as<int>;
    };
    constexpr bool degree = requires(const T& graph, int cell) {
        { graph.degree(cell) } -> std::same_as<int>;
    };
    constexpr bool neighbor = requires(const T& graph, int cell, int k) {
        { graph.neighbor(cell, k) } -> std::same_as<int>;
    };
    static_assert(size, "asyncopt: the topology has no `int size() const`");
    static_assert(!size || degree, "asyncopt: the topology has no `int degree(int cell) const`");
    static_assert(!size || !degree || neighbor, "asyncopt: the topology has no `int neighbor(int cell, int k) const`");
    static_assert(!size || !degree || !neighbor || topology<T>, "asyncopt: the topology must be copyable");
    return true;
}

inline constexpr std::int64_t max_cells = 100'000'000;

inline int checked_cells(std::string_view call, std::int64_t cells, std::int64_t least = 1) {
    support::require_between(call, "cells", cells, least, max_cells);
    return static_cast<int>(cells);
}

/// Refuses a topology that is empty or points outside itself.
template <topology Topology>
void check_topology(std::string_view call, const Topology& graph) {
    const int cells = checked_cells(call, graph.size());
    for (int cell = 0; cell < cells; ++cell) {
        for (int k = 0; k < graph.degree(cell); ++k) {
            const int other = graph.neighbor(cell, k);
            support::require(other >= 0 && other < cells, call, ": neighbour ", k, " of cell ", cell, " is ", other,
                             "; use 0 to ", cells - 1);
        }
    }
}

/// Marks the topologies that check themselves as they are made.
struct self_checked_topology {};

template <topology Topology>
void check_user_topology(std::string_view call, const Topology& graph) {
    if constexpr (!std::derived_from<Topology, self_checked_topology>) check_topology(call, graph);
}

} // namespace detail

} // namespace starling::asyncopt
