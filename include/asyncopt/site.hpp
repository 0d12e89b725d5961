#pragma once

#include <cstdint>

namespace starling::asyncopt {

/// Where and when in a structured population a genome is evaluated.
struct site {
    int cell = 0;                ///< or island
    std::int64_t generation = 0; ///< or the island's migrations so far
};

} // namespace starling::asyncopt
