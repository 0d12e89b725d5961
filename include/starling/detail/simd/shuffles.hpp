#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>

namespace starling::detail::simd {

/// For each set of lane bits, the shuffle that moves those lanes to the front. A lane is `Pieces` shuffled pieces long.
template <std::size_t Lanes, std::size_t Pieces, std::unsigned_integral Piece = std::uint8_t>
alignas(64) inline constexpr auto compress_shuffles = [] {
    std::array<std::array<Piece, Lanes * Pieces>, std::size_t{1} << Lanes> table{};
    for (std::size_t bits = 0; bits < table.size(); ++bits) {
        for (std::size_t from = 0, to = 0; from < Lanes * Pieces; ++from) {
            if ((bits >> (from / Pieces) & 1U) != 0) table[bits][to++] = static_cast<Piece>(from);
        }
    }
    return table;
}();

/// For each set of lane bits, the numbers of those lanes.
template <std::size_t Lanes>
inline constexpr const auto& chosen_lanes = compress_shuffles<Lanes, 1, std::uint32_t>;

} // namespace starling::detail::simd
