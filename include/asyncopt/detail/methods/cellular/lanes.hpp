#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace starling::asyncopt::detail {

inline constexpr int word_block = 256;

/// A value for each cell of a block. They start without one.
template <class T>
struct alignas(64) lanes {
    std::array<T, word_block> all;
    T& operator[](int i) { return all[static_cast<std::size_t>(i)]; }
};

/// 32 random bits for lane `i`: MurmurHash3's finaliser, with half of the key put in after its first round.
constexpr std::uint32_t draw(std::uint64_t key, int i) {
    std::uint32_t h = static_cast<std::uint32_t>(key) + static_cast<std::uint32_t>(i) * 0x9e3779b9U;
    h = ((h ^ (h >> 16U)) * 0x85ebca6bU) ^ static_cast<std::uint32_t>(key >> 32U);
    h = (h ^ (h >> 13U)) * 0xc2b2ae35U;
    return h ^ (h >> 16U);
}

} // namespace starling::asyncopt::detail
