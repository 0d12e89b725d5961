#pragma once

#include <starling/detail/compiled.hpp>
#include <starling/error.hpp>

#include <Eigen/Core>
#include <Eigen/Eigenvalues>

namespace starling::graphml::detail {

using starling::detail::lazy;

struct dense_eigenpairs {
    Eigen::VectorXd values; ///< from the lowest
    Eigen::MatrixXd vectors;
};

template <lazy = void>
dense_eigenpairs eigenpairs_of(const Eigen::MatrixXd& symmetric) {
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(symmetric);
    if (solver.info() != Eigen::Success) throw error("graphml: a small eigenproblem did not converge");
    return {solver.eigenvalues(), solver.eigenvectors()};
}

/// For a Gram matrix X^T X = V diag(s) V^T: s from the highest, and V diag(s^-1/2), which makes X orthonormal. Whatever
/// is below `least` times the highest is dropped.
template <lazy = void>
dense_eigenpairs whitening_of(const Eigen::MatrixXd& gram, double least) {
    const dense_eigenpairs all = eigenpairs_of(gram);
    const Eigen::Index rank = (all.values.array() > least * all.values.maxCoeff()).count();
    const Eigen::VectorXd values = all.values.tail(rank).reverse();
    return {values, all.vectors.rightCols(rank).rowwise().reverse() * values.cwiseSqrt().cwiseInverse().asDiagonal()};
}

} // namespace starling::graphml::detail
