#pragma once

#include <asyncopt/spaces/region.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>

namespace starling::asyncopt::detail {

/// Folds all of space smoothly onto a region, so that a method without bounds can search it.
///
/// Unfolded coordinates are in widths of the region. They are not shifted, which would cost digits near 0. The map is
/// linear inside, bends into a parabola near each bound and mirrors beyond it: an optimum on a face or in a corner
/// becomes an ordinary smooth one.
class folding {
public:
    explicit folding(const region& domain)
        : width_(domain.width()), lower_(domain.lower.cwiseQuotient(width_)),
          upper_(domain.upper.cwiseQuotient(width_)) {}

    void fold(const Eigen::VectorXd& unfolded, Eigen::VectorXd& x) const {
        for (Eigen::Index i = 0; i < x.size(); ++i) {
            double u = unfolded[i];
            if (u < lower_[i] + margin || u > upper_[i] - margin) {
                const double depth = std::abs(std::remainder(u - (lower_[i] - margin), 2 * span));
                u = depth < span / 2 ? lower_[i] + bend(depth) : upper_[i] - bend(span - depth);
            }
            x[i] = u * width_[i];
        }
    }

    [[nodiscard]] Eigen::VectorXd unfold(const Eigen::VectorXd& x) const {
        Eigen::VectorXd u = x.cwiseQuotient(width_);
        for (Eigen::Index i = 0; i < u.size(); ++i) {
            if (u[i] < lower_[i] + margin) u[i] = lower_[i] - margin + unbend(u[i] - lower_[i]);
            if (u[i] > upper_[i] - margin) u[i] = upper_[i] + margin - unbend(upper_[i] - u[i]);
        }
        return u;
    }

private:
    static constexpr double margin = 0.02;
    static constexpr double span = 1 + 2 * margin; ///< from one mirror to the other

    /// The distance from a bound, for a distance from its mirror.
    static double bend(double depth) { return depth < 2 * margin ? depth * depth / (4 * margin) : depth - margin; }
    static double unbend(double inset) { return std::sqrt(4 * margin * std::max(inset, 0.0)); }

    Eigen::VectorXd width_;
    Eigen::VectorXd lower_;
    Eigen::VectorXd upper_;
};

} // namespace starling::asyncopt::detail
