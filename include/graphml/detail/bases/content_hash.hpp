#pragma once

#include <graphml/detail/bases/basis_factors.hpp>
#include <starling/random.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace starling::graphml::detail {

/// A hash of `hash` and some bytes: the sum of SplitMix64 of each word at its place.
inline std::uint64_t hash_bytes(std::uint64_t hash, const void* data, std::size_t bytes) {
    std::uint64_t sum = bytes;
    for (std::size_t at = 0; at < bytes; at += 8) {
        std::uint64_t word = 0;
        const auto* const from = static_cast<const std::byte*>(data) + at;
        if (bytes - at >= 8) {
            std::memcpy(&word, from, 8);
        } else {
            std::memcpy(&word, from, bytes - at);
        }
        sum += derive_seed(word, at);
    }
    return derive_seed(hash, sum);
}

/// A hash of `hash` and the numbers of these Eigen matrices.
template <class... Matrices>
std::uint64_t hash_of(std::uint64_t hash, const Matrices&... all) {
    ((hash = hash_bytes(hash, all.data(), static_cast<std::size_t>(all.size()) * sizeof(*all.data()))), ...);
    return hash;
}

/// A hash of all that the bases share but the factor. Each adds what fixes its own.
inline std::uint64_t hash_without_factor(const basis_factors& basis) {
    return hash_of(static_cast<std::uint64_t>(basis.size), basis.points, basis.mixing, basis.eigenvalues);
}

} // namespace starling::graphml::detail
