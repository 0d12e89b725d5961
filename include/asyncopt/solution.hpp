#pragma once

#include <concepts>
#include <cstdint>
#include <limits>

namespace starling::asyncopt {

/// A point and what it scored.
template <std::semiregular Genome>
struct solution {
    Genome x{};
    double value = std::numeric_limits<double>::quiet_NaN();
    double violation = 0;     ///< above 0 if no point has met the constraints
    std::int64_t samples = 0; ///< how many evaluations `value` is the mean of: 1, unless the fitness is noisy
};

} // namespace starling::asyncopt
