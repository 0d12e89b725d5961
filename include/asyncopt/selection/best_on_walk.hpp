#pragma once

#include <asyncopt/selection/selection.hpp>
#include <asyncopt/topologies/topology.hpp>
#include <starling/random.hpp>
#include <starling/support/require.hpp>

#include <concepts>

namespace starling::asyncopt {

/// Random-walk selection: the mate is the best of the cells on a walk from the cell. A longer walk raises the selection
/// pressure: it spreads good genes faster, and leaves fewer niches.
struct best_on_walk {
    int steps = 2; ///< the length of the walk

    /// Throws argument_error for a setting that is out of range.
    void check() const { support::require_between("asyncopt::best_on_walk", "steps", steps, 1, 10'000); }

    /// The cell of the mate, or `cell` itself if it draws no living one.
    template <topology Topology, std::invocable<int> Scores>
    int operator()(const Topology& graph, int cell, const Scores& score_of, random_stream& random) const {
        return detail::best_nearby(graph, cell, steps, true, score_of, random);
    }
};

} // namespace starling::asyncopt
