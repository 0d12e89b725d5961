#pragma once

#include <asyncopt/detail/cellular/lattice.hpp>

#include <cstdint>

namespace starling::asyncopt {

/// A torus with the diagonal neighbours too. Cell `y * width() + x` is at (x, y).
class x_net : public detail::lattice {
public:
    x_net(std::int64_t width, std::int64_t height) : lattice("asyncopt::x_net", width, height) {}

    [[nodiscard]] static int degree(int /*cell*/) { return 8; }

    [[nodiscard]] int neighbor(int cell, int k) const {
        const int place = k + (k >> 2); // in the 3 x 3 square, whose middle is 4
        const int row = (place > 2 ? 1 : 0) + (place > 5 ? 1 : 0);
        return step(cell, place - 3 * row - 1, row - 1);
    }
};

} // namespace starling::asyncopt
