#pragma once

#include <asyncopt/score.hpp>
#include <asyncopt/topologies/topology.hpp>
#include <starling/random.hpp>

#include <concepts>

namespace starling::asyncopt {

/// Chooses a cell's mate: `policy(topology, cell, score_of, random)` gives its number, where `score_of(any_cell)` is
/// the score of the genome there. That of a dead or empty cell is a failure.
template <class Selection, class Topology>
concept selection_on =
    requires(const Selection& policy, const Topology& graph, score (&score_of)(int), random_stream& random) {
        { policy(graph, 0, score_of, random) } -> std::convertible_to<int>;
    };

namespace detail {

/// The best of `draws` cells, each a neighbour of `cell` or, on a `walk`, of the one drawn before. The first wins a
/// tie, and `cell` itself stands in if none is alive.
template <topology Topology, std::invocable<int> Scores>
int best_nearby(const Topology& graph, int cell, int draws, bool walk, const Scores& score_of, random_stream& random) {
    int mate = cell;
    score best;
    for (int from = cell; draws > 0 && graph.degree(from) > 0; --draws) {
        const int drawn = graph.neighbor(from, static_cast<int>(random.below(graph.degree(from))));
        if (const score drawn_score = score_of(drawn); drawn_score < best) {
            best = drawn_score;
            mate = drawn;
        }
        if (walk) from = drawn;
    }
    return mate;
}

} // namespace detail

} // namespace starling::asyncopt
