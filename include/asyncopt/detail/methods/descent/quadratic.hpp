#pragma once

#include <asyncopt/detail/methods/common/dense.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>

namespace starling::asyncopt::detail {

/// A quadratic model of a function's change: m(s) = g . s + s^T H s / 2.
struct quadratic {
    vector gradient;
    matrix hessian;

    static quadratic zero(Eigen::Index d) { return {vector::Zero(d), matrix::Zero(d, d)}; }

    [[nodiscard]] double operator()(const vector& s) const { return s.dot(gradient) + s.dot(product(hessian, s)) / 2; }

    [[nodiscard]] vector gradient_at(const vector& s) const { return gradient + product(hessian, s); }

    /// A bound on its slopes and curvatures that cannot overflow as a sum of squares would.
    [[nodiscard]] double magnitude() const { return gradient.lpNorm<1>() + hessian.lpNorm<1>(); }

    /// The least shift, to within a factor of 2, that makes H + shift I positive definite.
    [[nodiscard]] double convexity_shift() const {
        const auto convex = [&](double shift) {
            matrix shifted = plus_identity(hessian, shift);
            return cholesky(shifted);
        };
        double high = 2 * magnitude();
        double low = 1e-16 * high;
        if (!(low > 0) || convex(low)) return low;
        while (high > 2 * low) {
            const double middle = std::sqrt(low) * std::sqrt(high);
            (convex(middle) ? high : low) = middle;
        }
        return high;
    }

    /// Solves the trust-region subproblem, min m(s) for |s| <= `radius`, by the More-Sorensen iteration. `shift` starts
    /// as `convexity_shift()`.
    ///
    /// The solution is s = -(H + shift I)^-1 g at the shift that gives it the length `radius`. Newton's method on 1 /
    /// |s| = 1 / radius finds that: with L L^T = H + shift I,
    ///   shift <- shift + (|s| / radius - 1) |s|^2 / |L^-1 s|^2.
    /// If H is positive definite and its minimum is nearer, it is that minimum.
    [[nodiscard]] vector minimizer(double radius, double shift) const {
        const bool convex = shift <= 4e-16 * magnitude();
        double low = convex ? shift : shift / 2;
        vector step = vector::Zero(gradient.size());
        for (int round = 0; round < 20 && shift > 0; ++round) {
            matrix factor = plus_identity(hessian, shift);
            if (!cholesky(factor)) {
                low = shift;
                shift *= 1.2;
                continue;
            }
            step = -1.0 * solve(factor, gradient);
            const double length = step.norm();
            if (length == 0 || (length < 1.02 * radius && (length > 0.9 * radius || shift < 1.02 * low))) break;
            vector whitened_step = step;
            solve_lower(factor, whitened_step);
            const double newton = shift + (length / radius - 1) * length * length / whitened_step.squaredNorm();
            shift = newton > low ? newton : (low + shift) / 2;
        }
        if (step.norm() > radius) step *= radius / step.norm();
        return step;
    }
};

} // namespace starling::asyncopt::detail
