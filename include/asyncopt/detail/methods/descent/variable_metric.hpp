#pragma once

#include <asyncopt/detail/methods/common/dense.hpp>

#include <Eigen/Core>

#include <cmath>
#include <utility>

namespace starling::asyncopt::detail {

/// The lower triangular R with R R^T = (1 - rate) I + rate H / (H's mean eigenvalue), scaled to determinant 1. In the
/// coordinates R^T s, the positive definite Hessian H is nearer to a multiple of I. Empty if H is not usable.
inline matrix metric_factor(matrix hessian, double rate) {
    const auto d = static_cast<double>(hessian.rows());
    hessian *= rate * d / hessian.trace();
    matrix factor = plus_identity(std::move(hessian), 1 - rate);
    if (!cholesky(factor)) return {};
    double log_determinant = 0;
    for (Eigen::Index i = 0; i < factor.rows(); ++i) log_determinant += std::log(factor(i, i));
    factor *= std::exp(-log_determinant / d);
    return factor;
}

} // namespace starling::asyncopt::detail
