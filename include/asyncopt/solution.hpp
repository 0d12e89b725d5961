#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <vector>

namespace starling::asyncopt {

/// A point and what it scored.
template <std::semiregular Genome>
struct solution {
    Genome x{};
    double value = std::numeric_limits<double>::quiet_NaN();
    double violation = 0;     ///< above 0 if no point has met the constraints
    std::int64_t samples = 0; ///< how many evaluations `value` is the mean of: 1, unless the fitness is noisy

    // What the fitness gave there beside the value. Under noise all but the inequalities are of the latest evaluation.
    std::vector<double> constraints{};
    std::vector<double> equalities{};
    std::vector<double> residuals{};
    std::vector<double> objectives{};
    std::map<std::string, double> extras{};
};

} // namespace starling::asyncopt
