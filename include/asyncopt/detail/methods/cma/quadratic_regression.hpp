#pragma once

#include <asyncopt/detail/methods/common/dense.hpp>
#include <asyncopt/detail/methods/descent/quadratic.hpp>

#include <Eigen/Core>

#include <cmath>
#include <numbers>
#include <optional>

namespace starling::asyncopt::detail {

/// The coefficients that `fit_quadratic` solves for.
inline Eigen::Index quadratic_terms(Eigen::Index d) {
    return (d + 1) * (d + 2) / 2 + 1;
}

/// Fits a quadratic to the `values` at the columns of `points` by weighted least squares, and leaves out its constant.
///
/// The Hessian is h I + E, and only E has a ridge penalty, on its Frobenius norm. So d + 2 points are enough for a
/// round model, and each further one bends it as little as it can.
inline std::optional<quadratic> fit_quadratic(const matrix& points, const vector& values, const vector& weights) {
    const Eigen::Index d = points.rows();
    const Eigen::Index free = d + 2; // the constant, the gradient and h
    matrix features(quadratic_terms(d), points.cols());
    for (Eigen::Index k = 0; k < points.cols(); ++k) {
        const auto z = points.col(k);
        auto terms = features.col(k);
        terms[0] = 1;
        terms.segment(1, d) = z;
        terms[d + 1] = z.squaredNorm() / 2;
        for (Eigen::Index j = 0, at = free; j < d; at += d - j, ++j) {
            terms.segment(at, d - j) = z[j] / std::numbers::sqrt2 * z.tail(d - j);
            terms[at] = z[j] * z[j] / 2;
        }
    }
    matrix normal = weighted_outer(features, weights);
    const double ridge = 1e-4 * normal.diagonal().tail(normal.rows() - free).mean();
    for (Eigen::Index i = 0; i < normal.rows(); ++i) normal(i, i) += i < free ? 1e-12 * normal(i, i) : ridge;
    if (!cholesky(normal)) return std::nullopt;
    const vector fitted = solve(normal, product(features, vector(weights.cwiseProduct(values))));
    quadratic model{fitted.segment(1, d), matrix(d, d)};
    for (Eigen::Index j = 0, at = free; j < d; ++j) {
        model.hessian(j, j) = fitted[d + 1] + fitted[at++];
        for (Eigen::Index i = j + 1; i < d; ++i)
            model.hessian(i, j) = model.hessian(j, i) = fitted[at++] / std::numbers::sqrt2;
    }
    return std::isfinite(model.magnitude()) ? std::optional(model) : std::nullopt;
}

} // namespace starling::asyncopt::detail
