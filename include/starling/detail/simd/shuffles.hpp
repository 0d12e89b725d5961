#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace starling::detail::simd {

/// For each set of lane bits, the shuffle that moves those lanes to the front. A lane is `Pieces` shuffled pieces long.
template <std::size_t Lanes, std::size_t Pieces>
inline constexpr auto compress_shuffles = [] {
    std::array<std::array<std::uint8_t, Lanes * Pieces>, std::size_t{1} << Lanes> table{};
    for (std::size_t bits = 0; bits < table.size(); ++bits) {
        for (std::size_t from = 0, to = 0; from < Lanes * Pieces; ++from) {
            if ((bits >> (from / Pieces) & 1U) != 0) table[bits][to++] = static_cast<std::uint8_t>(from);
        }
    }
    return table;
}();

} // namespace starling::detail::simd
