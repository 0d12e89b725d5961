#pragma once

#include <asyncopt/detail/methods/common/dense.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>

namespace starling::asyncopt::detail {

/// A covariance matrix C = A A^T, kept as its lower triangular factor A.
///
/// Updating the factor needs no eigen-decomposition, and copes with axes that differ by 1e14, not 1e7.
/// Beyond 200 dimensions only the diagonal is kept, as one column, so that time and memory stay linear.
class cma_shape {
public:
    explicit cma_shape(Eigen::Index d)
        : factor_(d <= 200 ? plus_identity(matrix::Zero(d, d), 1) : matrix(vector::Ones(d))) {}

    [[nodiscard]] bool diagonal() const { return factor_.cols() == 1; }

    /// A z.
    [[nodiscard]] vector colour(vector z) const {
        if (!diagonal()) return product(factor_, z);
        for (Eigen::Index i = 0; i < z.size(); ++i) z[i] *= factor_(i, 0);
        return z;
    }

    /// A^-1 y.
    [[nodiscard]] vector whiten(vector y) const {
        if (diagonal()) {
            for (Eigen::Index i = 0; i < y.size(); ++i) y[i] /= factor_(i, 0);
        } else {
            solve_lower(factor_, y);
        }
        return y;
    }

    /// C <- A (keep I + the sum of weights[k] z_k z_k^T) A^T over the columns of `z`, if that is positive definite.
    void update(double keep, const matrix& z, const vector& weights) {
        if (diagonal()) {
            const vector change = product(matrix(z.cwiseAbs2()), weights);
            for (Eigen::Index i = 0; i < z.rows(); ++i) stretch(i, std::sqrt(std::max(0.1, keep + change[i])));
        } else if (matrix root = plus_identity(weighted_outer(z, weights), keep); cholesky(root)) {
            factor_ = product(factor_, root);
        }
    }

    /// The square roots of C's diagonal.
    [[nodiscard]] vector deviations() const { return row_norms(factor_); }

    void stretch(Eigen::Index coordinate, double by) { factor_.row(coordinate) *= by; }

    /// Whether rounding has swallowed some direction: a coordinate follows from the others to 14 digits.
    [[nodiscard]] bool degenerate() const {
        const vector spread = deviations();
        for (Eigen::Index i = 0; i < spread.size(); ++i) {
            if (!(factor_(i, diagonal() ? 0 : i) > 1e-14 * spread[i])) return true;
        }
        return false;
    }

private:
    matrix factor_;
};

} // namespace starling::asyncopt::detail
