#pragma once

#include <asyncopt/detail/methods/cellular/block_array.hpp>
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

/// The mate selection of `best_nearby`, vectorised: a block of cells takes each step of its walks or tournaments
/// together, and each keeps the best cell that it has drawn.
class block_selection { // NOLINT(*-member-init): each array is written before it is read
public:
    template <topology Topology>
    void choose(const best_on_walk& walk, const Topology& graph, const double* scores, int first, int count,
                random_stream& random) {
        choose<true>(walk.steps, graph, scores, first, count, random);
    }

    template <topology Topology>
    void choose(const local_tournament& tournament, const Topology& graph, const double* scores, int first, int count,
                random_stream& random) {
        choose<false>(tournament.size, graph, scores, first, count, random);
    }

    [[nodiscard]] const int* chosen() const { return mate_.all.data(); }

private:
    template <bool Walks, topology Topology>
    void choose(int draws, const Topology& given, const double* scores, int first, int count, random_stream& random) {
        // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): a copy stays in registers
        const std::conditional_t<std::derived_from<Topology, self_checked_topology>, Topology, const Topology&> graph =
            given;
        for (int step = 0; step < draws; ++step) {
            if constexpr (std::derived_from<Topology, lattice>) {
                if (step == 0) {
                    first_lattice_step<Walks>(graph, random(), first, count);
                } else {
                    if (step % 10 == 0) refill_random_bits(random(), count);
                    STARLING_SIMD_LOOP
                    for (int i = 0; i < count; ++i) step_on_lattice<Walks>(graph, i, x_[i], row_[i], random_bits_[i]);
                }
            } else {
                step_on_graph(graph, random(), first, count, Walks && step > 0);
            }
            step == 0 ? take_first_draw(scores, first, count) : keep_better_draw(scores, count);
        }
    }

    /// A cell that draws only empty ones is its own mate.
    void take_first_draw(const double* scores, int first, int count) {
        starling::detail::simd::gather(&mate_score_[0], scores, &drawn_[0], count);
        STARLING_SIMD_LOOP
        for (int i = 0; i < count; ++i) {
            const int wins = mate_score_[i] < std::numeric_limits<double>::infinity() ? -1 : 0;
            mate_[i] = (drawn_[i] & wins) | ((first + i) & ~wins);
        }
    }

    void keep_better_draw(const double* scores, int count) {
        starling::detail::simd::gather(&drawn_score_[0], scores, &drawn_[0], count);
        STARLING_SIMD_LOOP
        for (int i = 0; i < count; ++i) {
            const int wins = drawn_score_[i] < mate_score_[i] ? -1 : 0;
            mate_[i] = (drawn_[i] & wins) | (mate_[i] & ~wins);
            mate_score_[i] = drawn_score_[i] < mate_score_[i] ? drawn_score_[i] : mate_score_[i];
        }
    }

    template <topology Topology>
    void step_on_graph(const Topology& graph, std::uint64_t key, int first, int count, bool from_last_draw) {
        STARLING_SIMD_LOOP
        for (int i = 0; i < count; ++i) {
            const int from = from_last_draw ? drawn_[i] : first + i;
            const int degree = graph.degree(from);
            const auto k =
                static_cast<int>((std::uint64_t{hashed_bits(key, i)} * static_cast<std::uint32_t>(degree)) >> 32U);
            drawn_[i] = degree > 0 ? graph.neighbor(from, k) : from;
        }
    }

    /// Finds each cell's coordinates, and takes its first step.
    template <bool Walks, std::derived_from<lattice> Grid>
    void first_lattice_step(const Grid& grid, std::uint64_t key, int first, int count) {
        // Of a longer row only its last 256 cells matter, and so a 32-bit product divides exactly.
        const int width = grid.width();
        const int span = std::min(width, kernel_block);
        const int inverse = (1 << 17) / span + 1;
        const int start = grid.x(first);
        STARLING_SIMD_LOOP
        for (int i = 0; i < count; ++i) {
            const int along = start + i - (width - span);
            const int passed = (((along > 0 ? along : 0) * inverse) >> 17) * width;
            step_on_lattice<Walks>(grid, i, start + i - passed, first - start + passed, hashed_bits(key, i));
        }
    }

    void refill_random_bits(std::uint64_t key, int count) {
        STARLING_SIMD_LOOP
        for (int i = 0; i < count; ++i) random_bits_[i] = hashed_bits(key, i);
    }

    /// Keeping both coordinates spares a division, and a direction takes only three random bits.
    template <bool Walks, std::derived_from<lattice> Grid>
    void step_on_lattice(const Grid& grid, int i, int x, int row, std::uint32_t random_bits) {
        const int k = static_cast<int>(random_bits & 7U) & (Grid::degree(0) - 1);
        const int next_x = wrapped(x + step_x(k), grid.width());
        const int next_row = wrapped(row + step_y(k) * grid.width(), grid.size());
        drawn_[i] = next_row + next_x;
        x_[i] = Walks ? next_x : x;
        row_[i] = Walks ? next_row : row;
        random_bits_[i] = random_bits >> 3U;
    }

    block_array<int> drawn_;
    block_array<int> mate_;
    block_array<int> x_;
    block_array<int> row_; ///< its first cell
    block_array<std::uint32_t> random_bits_;
    block_array<double> drawn_score_;
    block_array<double> mate_score_;
};

} // namespace starling::asyncopt::detail
