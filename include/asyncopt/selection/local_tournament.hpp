#pragma once

#include <asyncopt/selection/selection.hpp>
#include <asyncopt/topologies/topology.hpp>
#include <starling/random.hpp>
#include <starling/support/require.hpp>

#include <concepts>

namespace starling::asyncopt {

/// Tournament selection: the mate is the best of `size` neighbours, drawn with replacement.
struct local_tournament {
    int size = 2; ///< the number of draws

    /// Throws argument_error for a setting that is out of range.
    void check() const { support::require_between("asyncopt::local_tournament", "size", size, 1, 10'000); }

    /// The cell of the mate, or `cell` itself if it draws no living one.
    template <topology Topology, std::invocable<int> Scores>
    int operator()(const Topology& graph, int cell, const Scores& score_of, random_stream& random) const {
        return detail::best_nearby(graph, cell, size, false, score_of, random);
    }
};

} // namespace starling::asyncopt
