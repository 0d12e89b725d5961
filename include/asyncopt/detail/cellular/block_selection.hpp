#pragma once

#include <asyncopt/detail/cellular/lanes.hpp>
#include <asyncopt/detail/cellular/lattice.hpp>
#include <asyncopt/selection/best_on_walk.hpp>
#include <asyncopt/selection/local_tournament.hpp>
#include <asyncopt/topologies/topology.hpp>
#include <starling/detail/simd/gather.hpp>
#include <starling/detail/simd_loop.hpp>
#include <starling/random.hpp>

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
        STARLING_SIMD_LOOP
        for (int i = 0; i < count; ++i) {
            seen_[i] = mate_[i] = first + i;
            best_[i] = std::numeric_limits<double>::infinity();
        }
        for (int step = 0; step < draws; ++step) {
            if constexpr (std::derived_from<Topology, lattice>) {
                if (step == 0) locate(graph, first, count);
                if (step % 10 == 0) draw_luck(random(), count);
                step_on_lattice<Walks>(graph, 3 * (step % 10), count);
            } else {
                step_on_graph<Walks>(graph, random(), first, count);
            }
            starling::detail::simd::gather(&rival_[0], ranks, &seen_[0], count);
            STARLING_SIMD_LOOP
            for (int i = 0; i < count; ++i) {
                const int wins = rival_[i] < best_[i] ? -1 : 0;
                mate_[i] = (seen_[i] & wins) | (mate_[i] & ~wins);
                best_[i] = rival_[i] < best_[i] ? rival_[i] : best_[i];
            }
        }
    }

    template <bool Walks, topology Topology>
    void step_on_graph(const Topology& graph, std::uint64_t key, int first, int count) {
        STARLING_SIMD_LOOP
        for (int i = 0; i < count; ++i) {
            const int from = Walks ? seen_[i] : first + i;
            const int degree = graph.degree(from);
            const auto k = static_cast<int>((std::uint64_t{draw(key, i)} * static_cast<std::uint32_t>(degree)) >> 32U);
            seen_[i] = degree > 0 ? graph.neighbor(from, k) : from;
        }
    }

    void locate(const lattice& grid, int first, int count) {
        if (grid.x(first) + count <= grid.width()) {
            const int row = first - grid.x(first);
            STARLING_SIMD_LOOP
            for (int i = 0; i < count; ++i) row_[i] = row;
        } else {
            STARLING_SIMD_LOOP
            for (int i = 0; i < count; ++i) row_[i] = grid.y(first + i) * grid.width();
        }
        STARLING_SIMD_LOOP
        for (int i = 0; i < count; ++i) x_[i] = first + i - row_[i];
    }

    void draw_luck(std::uint64_t key, int count) {
        STARLING_SIMD_LOOP
        for (int i = 0; i < count; ++i) luck_[i] = static_cast<int>(draw(key, i) >> 2U);
    }

    /// Keeping both coordinates spares a division, and a direction takes only three random bits.
    template <bool Walks, std::derived_from<lattice> Grid>
    void step_on_lattice(const Grid& grid, int used_bits, int count) {
        const int width = grid.width();
        const int size = grid.size();
        STARLING_SIMD_LOOP
        for (int i = 0; i < count; ++i) {
            const int k = (luck_[i] >> used_bits) & (Grid::degree(0) - 1);
            const int x = wrapped(x_[i] + step_x(k), width);
            const int row = wrapped(row_[i] + step_y(k) * width, size);
            seen_[i] = row + x;
            if constexpr (Walks) {
                x_[i] = x;
                row_[i] = row;
            }
        }
    }

    lanes<int> seen_;
    lanes<int> mate_;
    lanes<int> x_;
    lanes<int> row_; ///< its first cell
    lanes<int> luck_;
    lanes<double> rival_;
    lanes<double> best_;
};

} // namespace starling::asyncopt::detail
