#pragma once

#include <asyncopt/detail/methods/common/dense.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>

namespace starling::asyncopt::detail {

/// The covariance matrix of CMA-ES, C = A A^T, kept as its Cholesky factor A.
///
/// Updating the factor needs no eigen-decomposition, and copes with axes that differ by 1e14, not 1e7. Beyond 200
/// dimensions only the diagonal is kept (sep-CMA-ES), as one column, so that time and memory stay linear.
class cma_covariance {
public:
    explicit cma_covariance(Eigen::Index d)
        : factor_(d <= 200 ? plus_identity(matrix::Zero(d, d), 1) : matrix(vector::Ones(d))) {}

    [[nodiscard]] bool diagonal() const { return factor_.cols() == 1; }

    /// The colouring transform A z, which takes N(0, I) to N(0, C).
    [[nodiscard]] vector colour(vector z) const {
        if (!diagonal()) return product(factor_, z);
        for (Eigen::Index i = 0; i < z.size(); ++i) z[i] *= factor_(i, 0);
        return z;
    }

    /// The whitening transform A^-1 y.
    [[nodiscard]] vector whiten(vector y) const {
        if (diagonal()) {
            for (Eigen::Index i = 0; i < y.size(); ++i) y[i] /= factor_(i, 0);
        } else {
            solve_lower(factor_, y);
        }
        return y;
    }

    /// C <- A (keep I + the sum of weights[k] z_k z_k^T) A^T over the columns of `z`, if that is positive definite.
    void update(double decay, const matrix& z, const vector& weights) {
        if (diagonal()) {
            const vector change = product(matrix(z.cwiseAbs2()), weights);
            for (Eigen::Index i = 0; i < z.rows(); ++i) scale(i, std::sqrt(std::max(0.1, decay + change[i])));
        } else if (matrix cholesky_factor = plus_identity(weighted_outer(z, weights), decay);
                   cholesky(cholesky_factor)) {
            factor_ = product(factor_, cholesky_factor);
        }
    }

    /// The square roots of C's diagonal.
    [[nodiscard]] vector deviations() const { return row_norms(factor_); }

    /// Multiplies one coordinate's standard deviation, and keeps the correlations.
    void scale(Eigen::Index coordinate, double by) { factor_.row(coordinate) *= by; }

    /// Whether C is singular to rounding: some coordinate follows from the others to 14 digits.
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
