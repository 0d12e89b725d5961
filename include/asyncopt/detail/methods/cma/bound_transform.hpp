#pragma once

#include <asyncopt/spaces/region.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>

namespace starling::asyncopt::detail {

/// The linear-quadratic transformation of box constraints: a smooth map of all of space onto a region, so that a method
/// without bounds can search it.
///
/// Unbounded coordinates u are in widths of the window. They are not shifted, which would cost digits near 0. With the
/// margin a and t = u - (lower - a), the map near a lower bound is
///   x = lower + t^2 / (4 a) for |t| < 2 a,    x = u further inside,
/// and it is mirrored about t = 0. An upper bound is treated alike. So an optimum on a face or in a corner becomes an
/// ordinary smooth one.
class bound_transform {
public:
    explicit bound_transform(const region& domain)
        : width_(domain.width()), lower_(domain.lower.cwiseQuotient(width_)),
          upper_(domain.upper.cwiseQuotient(width_)) {}

    void to_region(const Eigen::VectorXd& unbounded, Eigen::VectorXd& x) const {
        x = folded(unbounded).cwiseProduct(width_);
    }

    /// The point of the region, still in widths.
    [[nodiscard]] Eigen::VectorXd folded(Eigen::VectorXd position) const {
        for (Eigen::Index i = 0; i < position.size(); ++i) {
            double& u = position[i];
            if (u < lower_[i] + margin || u > upper_[i] - margin) {
                // From the nearer mirror, since the other may be so far away that no digits would be left.
                const double span = upper_[i] - lower_[i] + 2 * margin;
                const bool low = u < lower_[i] + margin;
                const double offset =
                    std::abs(std::remainder(u - (low ? lower_[i] - margin : upper_[i] + margin), 2 * span));
                const double inset = inset_at(std::min(offset, span - offset));
                u = low == (offset < span / 2) ? lower_[i] + inset : upper_[i] - inset;
            }
        }
        return position;
    }

    [[nodiscard]] Eigen::VectorXd from_region(const Eigen::VectorXd& x) const {
        Eigen::VectorXd u = x.cwiseQuotient(width_);
        for (Eigen::Index i = 0; i < u.size(); ++i) {
            if (u[i] < lower_[i] + margin) u[i] = lower_[i] - margin + offset_at(u[i] - lower_[i]);
            if (u[i] > upper_[i] - margin) u[i] = upper_[i] + margin - offset_at(upper_[i] - u[i]);
        }
        return u;
    }

private:
    static constexpr double margin = 0.02;

    /// x - lower as a function of t, and its inverse on the quadratic piece.
    static double inset_at(double offset) {
        return offset < 2 * margin ? offset * offset / (4 * margin) : offset - margin;
    }
    static double offset_at(double inset) { return std::sqrt(4 * margin * std::max(inset, 0.0)); }

    Eigen::VectorXd width_;
    Eigen::VectorXd lower_;
    Eigen::VectorXd upper_;
};

} // namespace starling::asyncopt::detail
