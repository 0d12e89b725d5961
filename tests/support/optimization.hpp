#pragma once

#include <tests/support/test.hpp>

#include <asyncopt/asyncopt.hpp>

#include <functional>

namespace asyncopt = starling::asyncopt;

namespace support {

inline double bowl(asyncopt::point x) {
    return (x.array() - 1).square().sum();
}

/// One type for all of a test's fitnesses, so that `minimize` is compiled once.
using fitness = std::function<asyncopt::outcome(asyncopt::point)>;
using fitness_with_context = std::function<asyncopt::outcome(asyncopt::point, const asyncopt::context&)>;

} // namespace support

using support::bowl;
