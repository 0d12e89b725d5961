#pragma once

#include <graphml/detail/run_context.hpp>
#include <starling/error.hpp>
#include <starling/support/stop.hpp>

#include <Eigen/Core>
#include <Eigen/Eigenvalues>

#include <algorithm>
#include <cmath>
#include <utility>

namespace starling::graphml::detail {

struct dense_eigenpairs {
    Eigen::VectorXd values;
    Eigen::MatrixXd vectors; ///< one in each column
};

/// Replaces the Householder vectors that lie below the subdiagonal of `q` by the product of their reflections.
template <lazy = void>
void accumulate_reflections(Eigen::MatrixXd& q, const Eigen::VectorXd& factors, const run_context& run) {
    const Index n = q.rows();
    for (Index j = 0; j < n; ++j) {
        std::fill_n(&q(0, j), j, 0.0);
        q(j, j) = 1;
    }
    Eigen::VectorXd workspace(n);
    for (Index k = n - 2; k >= 0; --k) {
        throw_if_stopped(run.call, run.stop);
        const Index rest = n - k - 1;
        const Eigen::Block<const Eigen::MatrixXd, Eigen::Dynamic, 1> below(q, k + 2, k, rest - 1, 1);
        q.bottomRightCorner(rest, rest).applyHouseholderOnTheLeft(below, factors[k], workspace.data());
        std::fill_n(&q(k + 1, k), rest, 0.0);
    }
}

/// All eigenpairs, from the lowest, of the symmetric matrix with this lower triangle: Householder's reduction to a
/// tridiagonal matrix, then implicit QR steps. Eigen's SelfAdjointEigenSolver gives the same bits, but compiles
/// blocked matrix products that it never runs, which take longer than all of this.
template <lazy = void>
dense_eigenpairs eigenpairs_of(Eigen::MatrixXd a, const run_context& run) {
    const Index n = a.rows();
    double largest = 0;
    for (Index j = 0; j < n; ++j) {
        for (Index i = j; i < n; ++i) largest = std::max(largest, std::abs(a(i, j)));
    }
    if (largest == 0) largest = 1;
    for (Index i = 0; i < a.size(); ++i) a.data()[i] /= largest;

    Eigen::VectorXd factors(n - 1);
    Eigen::internal::tridiagonalization_inplace(a, factors);
    Eigen::VectorXd diagonal(n);
    Eigen::VectorXd subdiagonal(n - 1);
    for (Index i = 0; i < n; ++i) diagonal[i] = a(i, i);
    for (Index i = 1; i < n; ++i) subdiagonal[i - 1] = a(i, i - 1);
    accumulate_reflections(a, factors, run);
    if (Eigen::internal::computeFromTridiagonal_impl(diagonal, subdiagonal, 30, true, a) != Eigen::Success)
        throw error("graphml: a small eigenproblem did not converge");
    for (Index i = 0; i < n; ++i) diagonal[i] *= largest;
    return {std::move(diagonal), std::move(a)};
}

/// For a Gram matrix X^T X = V diag(s) V^T: s from the highest, and V diag(s^-1/2), which makes X orthonormal. Whatever
/// is below `least` times the highest is dropped.
template <lazy = void>
dense_eigenpairs whitening_of(Eigen::MatrixXd gram, double least, const run_context& run) {
    const dense_eigenpairs all = eigenpairs_of(std::move(gram), run);
    const Index last = all.values.size() - 1;
    Index rank = 0;
    while (rank <= last && all.values[last - rank] > least * all.values[last]) ++rank;
    dense_eigenpairs white{Eigen::VectorXd(rank), Eigen::MatrixXd(last + 1, rank)};
    for (Index j = 0; j < rank; ++j) {
        white.values[j] = all.values[last - j];
        const double scale = 1 / std::sqrt(white.values[j]);
        for (Index i = 0; i <= last; ++i) white.vectors(i, j) = all.vectors(i, last - j) * scale;
    }
    return white;
}

/// diag(left) a diag(right).
inline Eigen::MatrixXd scaled(const Eigen::VectorXd& left, Eigen::MatrixXd a, const Eigen::VectorXd& right) {
    for (Index j = 0; j < a.cols(); ++j) {
        for (Index i = 0; i < a.rows(); ++i) a(i, j) = left[i] * a(i, j) * right[j];
    }
    return a;
}

} // namespace starling::graphml::detail
