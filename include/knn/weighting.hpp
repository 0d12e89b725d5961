#pragma once

#include <cstdint>

namespace starling::knn {

/// How much each neighbour counts.
enum class weighting : std::uint8_t {
    uniform, ///< all the same
    distance ///< 1 / distance; if some neighbours are at distance 0, only those count
};

} // namespace starling::knn
