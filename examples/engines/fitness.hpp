#pragma once

#include <asyncopt/point.hpp>
#include <asyncopt/spaces/box.hpp>

#include <cmath>

// One fitness, for every back end.
namespace decay {

inline starling::asyncopt::box space() {
    using starling::asyncopt::parameter;
    return {parameter::real("height", 0, 10), parameter::logarithmic("rate", 0.01, 10)};
}

/// The squared misfit of a decaying curve to ten readings of 3 exp(-0.7 t).
inline double misfit(starling::asyncopt::point x) {
    double sum = 0;
    for (int t = 0; t < 10; ++t) sum += std::pow(x[0] * std::exp(-x[1] * t) - 3 * std::exp(-0.7 * t), 2);
    return sum;
}

} // namespace decay
