#pragma once

#include <asyncopt/detail/methods/common/dense.hpp>
#include <asyncopt/detail/methods/descent/quadratic.hpp>

#include <Eigen/Core>

#include <cmath>

namespace starling::asyncopt::detail {

/// The variances of what a quadratic leaves out, at a distance of 1.
struct model_error {
    double cubic = 0; ///< of the terms of degree 3; that of degree 4 is its square
    double noise = 0; ///< of each value, the centre's too
};

/// Fits quadratics to values f_i at one set of points s_i, with the least change of each Hessian in the Frobenius norm
/// that the values allow, as Powell's methods do. A change by a multiple of I costs less. It is posed as kriging with a
/// linear trend: with r_i = f_i - s_i^T H s_i / 2 and the covariance K_ij = ((s_i . s_j)^2 + c |s_i|^2 |s_j|^2) / 2,
///   g = (S K^-1 S^T)^-1 S K^-1 r,    H <- H + sum_i a_i (s_i s_i^T + c |s_i|^2 I),    a = K^-1 (r - S^T g).
/// K also has the `model_error`, and a nugget that grows with the distance. Far points thus count for little, and no
/// set of points makes the system singular.
class least_change_fit {
public:
    /// One point per row.
    least_change_fit(const matrix& offsets, model_error error)
        : points_(transposed(offsets)), whitened_(points_), factor_(outer(offsets)), squares_(factor_.diagonal()) {
        for (Eigen::Index j = 0, rest = factor_.rows(); j < factor_.cols(); ++j, --rest) {
            const double square = squares_[j];
            auto dot = factor_.col(j).tail(rest).array();
            dot = dot.square() * (0.5 + error.cubic * dot * (1 + error.cubic * dot)) +
                  roundness / 2 * square * squares_.tail(rest).array() + error.noise;
            factor_(j, j) += ((2e-5 * square + 1e-10) * square + 1e-12) * square + error.noise + 1e-100;
        }
        factorised_ = cholesky(factor_);
        solve_lower_rows(factor_, whitened_);
        precision_ = outer(whitened_);
        precision_factor_ = plus_identity(precision_, 1e-6 + 1e-13 * precision_.trace());
        factorised_ = factorised_ && cholesky(precision_factor_);
        if (!factorised_) precision_.setZero();
    }

    /// S K^-1 S^T, the precision of a fitted gradient: small in the directions that the points do not span.
    [[nodiscard]] const matrix& precision() const { return precision_; }

    /// Refits `model` to the function's `changes` from 0 to each point. If the numbers overflow, it becomes zero.
    void refit(quadratic& model, vector changes) const {
        const matrix hessian_times_points = product(model.hessian, points_);
        for (Eigen::Index i = 0; i < changes.size(); ++i)
            changes[i] -= hessian_times_points.col(i).dot(points_.col(i)) / 2;
        solve_lower(factor_, changes);
        model.gradient = solve(precision_factor_, product(whitened_, changes));
        add_product(changes, -1, transposed(whitened_), model.gradient);
        solve_upper(factor_, changes);
        model.hessian += plus_identity(weighted_outer(points_, changes), roundness * changes.dot(squares_));
        if (!factorised_ || !std::isfinite(model.magnitude())) model = quadratic::zero(points_.rows());
    }

private:
    static constexpr double roundness = 15; ///< c

    matrix points_; ///< one per column
    matrix whitened_;
    matrix factor_;  ///< the Cholesky factor of K
    vector squares_; ///< of the points' lengths
    matrix precision_;
    matrix precision_factor_;
    bool factorised_ = false;
};

} // namespace starling::asyncopt::detail
