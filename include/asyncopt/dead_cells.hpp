#pragma once

#include <cstdint>
#include <vector>

namespace starling::asyncopt {

/// Faulty cells. They hold no genome, cost no evaluation and are nobody's mate, but a walk may cross them.
struct dead_cells {
    double share = 0; ///< this share of all cells, rounded, at random
    std::uint64_t seed = 0;
    std::vector<int> cells{}; ///< and these
};

} // namespace starling::asyncopt
