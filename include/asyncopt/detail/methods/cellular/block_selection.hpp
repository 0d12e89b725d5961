#pragma once

#include <asyncopt/detail/methods/cellular/lanes.hpp>
#include <asyncopt/detail/methods/cellular/lattice.hpp>
#include <asyncopt/selection/best_on_walk.hpp>
#include <asyncopt/selection/local_tournament.hpp>
#include <asyncopt/topologies/topology.hpp>
#include <starling/detail/simd/gather.hpp>
#include <starling/detail/simd/loop.hpp>
#include <starling/random.hpp>

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace starling::asyncopt::detail {

/// `best_nearby` for a block of cells at once, a step at a time.
class block_selection { // NOLINT(*-member-init): each array is written before it is read
public:
    template <topology Topology>
    void choose(const best_on_walk& walk, const Topology& graph, const double* ranks, int first, int count,
                random_stream& random) {
        choose<true>(walk.steps, graph, ranks, first, count, random);
    }

    template <topology Topology>
    void choose(const local_tournament& tournament, const Topology& graph, const double* ranks, int first, int count,
                random_stream& random) {
        choose<false>(tournament.size, graph, ranks, first, count, random);
    }

    [[nodiscard]] const int* chosen() const { return mate_.all.data(); }

private:
    template <bool Walks, topology Topology>
    void choose(int draws, const Topology& given, const double* ranks, int first, int count, random_stream& random) {
        // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): a copy stays in registers
        const std::conditional_t<std::derived_from<Topology, sound_topology>, Topology, const Topology&> graph = given;
        for (int step = 0; step < draws; ++step) {
            if constexpr (std::derived_from<Topology, lattice>) {
                if (step == 0) {
                    set_out<Walks>(graph, random(), first, count);
                } else {
                    if (step % 10 == 0) draw_luck(random(), count);
                    STARLING_SIMD_LOOP
                    for (int i = 0; i < count; ++i) step_on_lattice<Walks>(graph, i, x_[i], row_[i], luck_[i]);
                }
            } else {
                step_on_graph(graph, random(), first, count, Walks && step > 0);
            }
            step == 0 ? meet_first(ranks, first, count) : meet_next(ranks, count);
        }
    }

    /// A cell that meets only empty ones is its own mate.
    void meet_first(const double* ranks, int first, int count) {
        starling::detail::simd::gather(&best_[0], ranks, &seen_[0], count);
        STARLING_SIMD_LOOP
        for (int i = 0; i < count; ++i) {
            const int wins = best_[i] < std::numeric_limits<double>::infinity() ? -1 : 0;
            mate_[i] = (seen_[i] & wins) | ((first + i) & ~wins);
        }
    }

    void meet_next(const double* ranks, int count) {
        starling::detail::simd::gather(&rival_[0], ranks, &seen_[0], count);
        STARLING_SIMD_LOOP
        for (int i = 0; i < count; ++i) {
            const int wins = rival_[i] < best_[i] ? -1 : 0;
            mate_[i] = (seen_[i] & wins) | (mate_[i] & ~wins);
            best_[i] = rival_[i] < best_[i] ? rival_[i] : best_[i];
        }
    }

    template <topology Topology>
    void step_on_graph(const Topology& graph, std::uint64_t key, int first, int count, bool onward) {
        STARLING_SIMD_LOOP
        for (int i = 0; i < count; ++i) {
            const int from = onward ? seen_[i] : first + i;
            const int degree = graph.degree(from);
            const auto k = static_cast<int>((std::uint64_t{draw(key, i)} * static_cast<std::uint32_t>(degree)) >> 32U);
            seen_[i] = degree > 0 ? graph.neighbor(from, k) : from;
        }
    }

    /// Finds each cell's place, and takes its first step.
    template <bool Walks, std::derived_from<lattice> Grid>
    void set_out(const Grid& grid, std::uint64_t key, int first, int count) {
        // Of a longer row only its last 256 cells matter, and so a 32-bit product divides exactly.
        const int width = grid.width();
        const int span = std::min(width, word_block);
        const int inverse = (1 << 17) / span + 1;
        const int start = grid.x(first);
        STARLING_SIMD_LOOP
        for (int i = 0; i < count; ++i) {
            const int along = start + i - (width - span);
            const int passed = (((along > 0 ? along : 0) * inverse) >> 17) * width;
            step_on_lattice<Walks>(grid, i, start + i - passed, first - start + passed, draw(key, i));
        }
    }

    void draw_luck(std::uint64_t key, int count) {
        STARLING_SIMD_LOOP
        for (int i = 0; i < count; ++i) luck_[i] = draw(key, i);
    }

    /// Keeping both coordinates spares a division, and a direction takes only three random bits.
    template <bool Walks, std::derived_from<lattice> Grid>
    void step_on_lattice(const Grid& grid, int i, int x, int row, std::uint32_t luck) {
        const int k = static_cast<int>(luck & 7U) & (Grid::degree(0) - 1);
        const int next_x = wrapped(x + step_x(k), grid.width());
        const int next_row = wrapped(row + step_y(k) * grid.width(), grid.size());
        seen_[i] = next_row + next_x;
        x_[i] = Walks ? next_x : x;
        row_[i] = Walks ? next_row : row;
        luck_[i] = luck >> 3U;
    }

    lanes<int> seen_;
    lanes<int> mate_;
    lanes<int> x_;
    lanes<int> row_; ///< its first cell
    lanes<std::uint32_t> luck_;
    lanes<double> rival_;
    lanes<double> best_;
};

} // namespace starling::asyncopt::detail
