#pragma once

#include <cstddef>
#include <cstdint>

namespace starling::knn::detail {

/// The i-th row of an even sample of `size` rows. Steps of the golden ratio fall in with no period in the data.
constexpr std::size_t sample_row(std::size_t i, std::size_t size) {
    const auto fraction = static_cast<std::uint32_t>((i + 1) * 0x9e37'79b9U);
    return static_cast<std::size_t>(std::uint64_t{fraction} * size >> 32U);
}

} // namespace starling::knn::detail
