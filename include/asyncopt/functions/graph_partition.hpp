#pragma once

#include <asyncopt/spaces/bit_string.hpp>
#include <asyncopt/spaces/bits.hpp>
#include <starling/support/require.hpp>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace starling::asyncopt::functions {

/// Cuts a graph of 64 vertices in two: the edges cut, plus 0.1 (ones - zeros)^2. It has many local minima, and is 0
/// for the two complementary strings that part the halves.
///
/// The graph reconstructs that of Schwehm's paper, which does not give it. Vertex 32 h + 4 c + v is in half h and
/// clique c. For k < 3, a clique's vertex k is joined to that of clique c xor 2^k in the same half.
struct graph_partition {
    /// The strings of 64 bits, where bit i is the side of vertex i.
    static bits space() { return bits(64); }

    /// The graph's edges, as pairs of vertices.
    static constexpr std::array<std::pair<int, int>, 120> edges() {
        std::array<std::pair<int, int>, 120> all{};
        std::size_t count = 0;
        for (int a = 0; a < 64; ++a) {
            for (int b = a + 1; b / 4 == a / 4; ++b) all.at(count++) = {a, b};
            if (const int b = a ^ (4 << (a % 4)); a % 4 < 3 && a < b) all.at(count++) = {a, b};
        }
        return all;
    }

    /// The penalty 0.1 (ones - zeros)^2.
    static double imbalance(const bit_string& x) {
        const int excess = 2 * x.count() - 64;
        return 0.1 * (excess * excess);
    }

    /// The value of a string of 64 bits.
    double operator()(const bit_string& x) const {
        support::require(x.size() == 64, "asyncopt::graph_partition: the string has ", x.size(), " bits; use 64");
        // The edges that join vertices `gap` apart, marked at their lower ends.
        const auto cut = [w = x.word(0)](int gap, std::uint64_t lower_ends) { return (w ^ (w >> gap)) & lower_ends; };
        const std::uint64_t around = cut(1, 0x7777777777777777) | (cut(3, 0x1111111111111111) << 3U);
        const std::uint64_t between =
            cut(4, 0x0101010101010101) | cut(8, 0x0022002200220022) | cut(16, 0x0000444400004444);
        return std::popcount(around) + std::popcount(cut(2, 0x3333333333333333)) + std::popcount(between) +
               imbalance(x);
    }
};

} // namespace starling::asyncopt::functions
