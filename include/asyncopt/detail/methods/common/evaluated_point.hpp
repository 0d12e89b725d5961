#pragma once

#include <asyncopt/detail/methods/common/dense.hpp>
#include <asyncopt/score.hpp>

#include <vector>

namespace starling::asyncopt::detail {

/// A point with all that its evaluation said.
struct evaluated_point {
    vector x{};
    score result{};
    std::vector<double> constraints{}; ///< each g, if the fitness gave them
};

} // namespace starling::asyncopt::detail
