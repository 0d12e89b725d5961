#pragma once

#include <cmath>

namespace starling::asyncopt::detail {

/// A function's value at a place on a line.
struct line_sample {
    double place = 0;
    double value = 0;
};

/// The parabola through three samples at distinct places, seen from the first of them.
class parabola {
public:
    /// It is kept in units of b - a, so that no range is too wide or too narrow.
    parabola(line_sample a, line_sample b, line_sample c) : origin_(a), unit_(b.place - a.place) {
        const double other = (c.place - a.place) / unit_;
        curvature_ = ((c.value - a.value) / other - (b.value - a.value)) / (other - 1);
        slope_ = b.value - a.value - curvature_;
    }

    [[nodiscard]] bool convex() const { return curvature_ > 0 && std::isfinite(slope_ / curvature_); }

    /// The lowest point of a convex one.
    [[nodiscard]] line_sample vertex() const {
        const double offset = -slope_ / (2 * curvature_);
        return {origin_.place + offset * unit_, origin_.value + slope_ * offset / 2};
    }

private:
    line_sample origin_;
    double unit_;
    double slope_ = 0;
    double curvature_ = 0;
};

} // namespace starling::asyncopt::detail
