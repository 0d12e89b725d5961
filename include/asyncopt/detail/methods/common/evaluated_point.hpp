#pragma once

#include <asyncopt/detail/methods/common/dense.hpp>
#include <asyncopt/observation.hpp>

namespace starling::asyncopt::detail {

/// A point of a region, and what it gave.
struct evaluated_point {
    vector x{};
    observation result{};
};

} // namespace starling::asyncopt::detail
