#pragma once

#include <asyncopt/solution.hpp>
#include <asyncopt/spaces/bit_string.hpp>
#include <asyncopt/topologies/topology.hpp>
#include <starling/support/require.hpp>

#include <Eigen/Core>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

namespace starling::asyncopt {

/// A `sweep` over bits, or a `search` over bits whose updater shows its members.
template <class Run>
concept bit_population = requires(const Run& run) {
    { run.population() } -> std::convertible_to<std::int64_t>;
    { run.member(0) } -> std::same_as<std::optional<solution<bit_string>>>;
};

namespace detail {

template <bit_population Run, topology Topology>
Eigen::VectorXd neighbor_distances(const Run& run, const Topology& graph) {
    support::require(graph.size() == run.population(), "asyncopt::hamming_map: the topology has ", graph.size(),
                     " cells but the population has ", run.population());
    Eigen::VectorXd map(graph.size());
    for (int cell = 0; cell < graph.size(); ++cell) {
        const auto own = run.member(cell);
        double sum = 0;
        int seen = 0;
        for (int k = 0; own && k < graph.degree(cell); ++k) {
            const auto other = run.member(graph.neighbor(cell, k));
            sum += other ? hamming_distance(own->x, other->x) : 0;
            seen += other ? 1 : 0;
        }
        map[cell] = seen > 0 ? sum / seen : std::numeric_limits<double>::quiet_NaN();
    }
    return map;
}

} // namespace detail

/// Each cell's Hamming distance from `reference`; NaN for a dead or empty cell.
template <bit_population Run>
Eigen::VectorXd hamming_map(const Run& run, const bit_string& reference) {
    Eigen::VectorXd map(run.population());
    for (int cell = 0; cell < map.size(); ++cell) {
        const auto own = run.member(cell);
        map[cell] = own ? hamming_distance(own->x, reference) : std::numeric_limits<double>::quiet_NaN();
    }
    return map;
}

/// Each cell's mean Hamming distance from its neighbours, which is high where niches meet. It is NaN for a cell that
/// is dead or empty, or whose neighbours all are.
template <bit_population Run, class Topology>
    requires(!std::convertible_to<Topology, bit_string>)
Eigen::VectorXd hamming_map(const Run& run, const Topology& graph) {
    static_assert(detail::explain_topology<Topology>());
    if constexpr (topology<Topology>) return detail::neighbor_distances(run, graph);
    return {};
}

/// Steps a sweep up to `generations` times, and gives a row for each: its `hamming_map` from the neighbours.
template <bit_population Sweep>
    requires requires(Sweep& run) { run.step(); }
Eigen::MatrixXd time_space_map(Sweep& run, std::int64_t generations) {
    support::require_between("asyncopt::time_space_map", "generations", generations, 0,
                             1'000'000'000 / run.population());
    Eigen::MatrixXd map(generations, run.population());
    Eigen::Index rows = 0;
    while (rows < generations && run.step()) map.row(rows++) = hamming_map(run, run.topology()).transpose();
    return map.topRows(rows);
}

/// The share of bits in which two members differ, on average: 0.5 for random strings, 0 for clones, and NaN
/// with fewer than two.
template <bit_population Run>
double diversity(const Run& run) {
    std::vector<double> ones;
    double members = 0;
    for (int cell = 0; cell < run.population(); ++cell) {
        const auto own = run.member(cell);
        if (!own) continue;
        ++members;
        ones.resize(static_cast<std::size_t>(own->x.size()));
        for (int i = 0; double& count : ones) count += own->x[i++] ? 1 : 0;
    }
    double differing = 0;
    for (const double count : ones) differing += 2 * count * (members - count);
    return members < 2 ? std::numeric_limits<double>::quiet_NaN()
                       : differing / (members * (members - 1) * static_cast<double>(ones.size()));
}

} // namespace starling::asyncopt
