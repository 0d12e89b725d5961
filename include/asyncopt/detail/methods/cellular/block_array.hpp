#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace starling::asyncopt::detail {

/// The cells that the word kernel breeds at once.
inline constexpr int kernel_block = 256;

/// A value for each cell of a block. It starts uninitialised.
template <class T>
struct alignas(64) block_array {
    std::array<T, kernel_block> all;
    T& operator[](int i) { return all[static_cast<std::size_t>(i)]; }
};

/// A counter-based generator, which vectorises: 32 bits for cell `i` of a block, by MurmurHash3's finaliser with half
/// of the key put in after its first round.
constexpr std::uint32_t hashed_bits(std::uint64_t key, int i) {
    std::uint32_t h = static_cast<std::uint32_t>(key) + static_cast<std::uint32_t>(i) * 0x9e3779b9U;
    h = ((h ^ (h >> 16U)) * 0x85ebca6bU) ^ static_cast<std::uint32_t>(key >> 32U);
    h = (h ^ (h >> 13U)) * 0xc2b2ae35U;
    return h ^ (h >> 16U);
}

} // namespace starling::asyncopt::detail
