#pragma once

#include <asyncopt/detail/methods/common/dense.hpp>
#include <asyncopt/detail/methods/descent/quadratic.hpp>

#include <Eigen/Core>

#include <cmath>

namespace starling::asyncopt::detail {

/// Fits quadratics to values at one set of points s_i, changing each Hessian as little as the values allow.
///
/// There is no prior on the gradient, the covariance (s_i . s_j)^2 / 2 for the change of the Hessian, and a small cubic
/// term and error for what a quadratic leaves out. Far points thus count for little, and no set of points makes the
/// system singular.
class regression {
public:
    /// One point per row.
    explicit regression(const matrix& offsets)
        : points_(transposed(offsets)), whitened_(points_), root_(outer(offsets)) {
        for (Eigen::Index j = 0; j < root_.cols(); ++j) {
            const double square = root_(j, j);
            for (Eigen::Index i = j; i < root_.rows(); ++i) root_(i, j) *= root_(i, j) * (0.5 + 0.002 * root_(i, j));
            root_(j, j) += ((3e-5 * square + 1e-10) * square + 1e-12) * square + 1e-100;
        }
        sound_ = cholesky(root_);
        solve_lower_rows(root_, whitened_);
        precision_ = outer(whitened_);
        precision_root_ = plus_identity(precision_, 1e-6 + 1e-13 * precision_.trace());
        sound_ = sound_ && cholesky(precision_root_);
        if (!sound_) precision_.setZero();
    }

    /// The precision matrix of a fitted gradient: small in the directions that the points do not cover.
    [[nodiscard]] const matrix& precision() const { return precision_; }

    /// Refits `model` to its `rises` at the points. If the numbers overflow, it becomes flat.
    void refit(quadratic& model, vector rises) const {
        const matrix bent = product(model.hessian, points_);
        for (Eigen::Index i = 0; i < rises.size(); ++i) rises[i] -= bent.col(i).dot(points_.col(i)) / 2;
        solve_lower(root_, rises);
        model.gradient = solve(precision_root_, product(whitened_, rises));
        add_product(rises, -1, transposed(whitened_), model.gradient);
        solve_upper(root_, rises);
        model.hessian += weighted_outer(points_, rises);
        if (!sound_ || !std::isfinite(model.size())) model = quadratic::flat(points_.rows());
    }

private:
    matrix points_; ///< one per column
    matrix whitened_;
    matrix root_; ///< of the covariance
    matrix precision_;
    matrix precision_root_;
    bool sound_ = false;
};

} // namespace starling::asyncopt::detail
