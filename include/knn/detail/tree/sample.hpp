#pragma once

#include <cstddef>
#include <cstdint>

namespace starling::knn::detail {

/// Row i of a low-discrepancy sample of `size` rows: floor(size frac((i + 1) / phi)), with phi the golden ratio. No
/// period in the data lines up with it.
constexpr std::size_t sample_row(std::size_t i, std::size_t size) {
    const auto fraction = static_cast<std::uint32_t>((i + 1) * 0x9e37'79b9U);
    return static_cast<std::size_t>(std::uint64_t{fraction} * size >> 32U);
}

} // namespace starling::knn::detail
