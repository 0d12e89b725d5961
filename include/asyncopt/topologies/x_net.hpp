#pragma once

#include <asyncopt/detail/methods/cellular/lattice.hpp>

#include <cstdint>

namespace starling::asyncopt {

/// A torus with the diagonal neighbours too (the Moore neighbourhood). Cell `y * width() + x` is at (x, y).
class x_net : public detail::lattice {
public:
    /// Throws argument_error for a size that is out of range.
    x_net(std::int64_t width, std::int64_t height) : lattice("asyncopt::x_net", width, height) {}

    /// The number of a cell's neighbours.
    [[nodiscard]] static int degree(int /*cell*/) { return 8; }
};

} // namespace starling::asyncopt
