#pragma once

#include <asyncopt/detail/methods/cellular/lattice.hpp>

#include <cstdint>

namespace starling::asyncopt {

/// A grid that wraps around, with the four neighbours along its axes (the von Neumann neighbourhood). Cell
/// `y * width() + x` is at (x, y).
class torus : public detail::lattice {
public:
    /// Throws argument_error for a size that is out of range.
    torus(std::int64_t width, std::int64_t height) : lattice("asyncopt::torus", width, height) {}

    /// The number of a cell's neighbours.
    [[nodiscard]] static int degree(int /*cell*/) { return 4; }
};

} // namespace starling::asyncopt
