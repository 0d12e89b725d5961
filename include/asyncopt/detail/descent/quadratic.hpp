#pragma once

#include <asyncopt/detail/dense.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>

namespace starling::asyncopt::detail {

/// m(s) = g . s + s^T H s / 2.
struct quadratic {
    vector gradient;
    matrix hessian;

    [[nodiscard]] double operator()(const vector& s) const { return s.dot(gradient) + s.dot(product(hessian, s)) / 2; }

    /// Refits to the `rises` at the rows s_i of `offsets`, changing H as little as the data allow, and gives the
    /// precision matrix of the new gradient: it is small in the directions that the points do not cover.
    ///
    /// This is regression with no prior on g, the covariance (s_i . s_j)^2 / 2 for the change of H, and a small cubic
    /// term and error for what a quadratic leaves out. Far points thus count for little, and no set of points makes the
    /// system singular.
    matrix fit(const matrix& offsets, const vector& rises) {
        const Eigen::Index count = offsets.rows();
        const Eigen::Index d = offsets.cols();
        matrix root = outer(offsets);
        for (Eigen::Index j = 0; j < count; ++j) {
            const double square = root(j, j);
            for (Eigen::Index i = j; i < count; ++i) root(i, j) *= root(i, j) * (0.5 + 0.002 * root(i, j));
            root(j, j) += ((3e-5 * square + 1e-10) * square + 1e-12) * square + 1e-100;
        }
        if (!cholesky(root)) return forget();

        const matrix columns = transposed(offsets);
        const matrix bent = product(hessian, columns);
        vector residuals(count);
        for (Eigen::Index i = 0; i < count; ++i) residuals[i] = rises[i] - bent.col(i).dot(columns.col(i)) / 2;
        matrix whitened = columns;
        solve_lower_rows(root, whitened);
        solve_lower(root, residuals);

        matrix precision = outer(whitened);
        matrix precision_root =
            plus_identity(precision, 1e-6 + 1e-14 * static_cast<double>(d) * whitened.squaredNorm());
        if (!cholesky(precision_root)) return forget();
        gradient = solve(precision_root, product(whitened, residuals));
        add_product(residuals, -1, transposed(whitened), gradient);
        solve_upper(root, residuals);
        hessian += weighted_outer(columns, residuals);
        return std::isfinite(size()) ? precision : forget();
    }

    /// The least shift, to within a factor of 2, that makes H + shift I positive definite.
    [[nodiscard]] double convexity_shift() const {
        const auto convex = [&](double shift) {
            matrix shifted = plus_identity(hessian, shift);
            return cholesky(shifted);
        };
        double high = 2 * size();
        double low = 1e-16 * high;
        if (!(high > 0) || convex(low)) return low;
        while (high > 2 * low) {
            const double middle = std::sqrt(low) * std::sqrt(high);
            (convex(middle) ? high : low) = middle;
        }
        return high;
    }

    /// The lowest point within `radius` of 0, given `convexity_shift()`.
    ///
    /// It is -(H + shift I)^-1 g, with the shift at which that has the length `radius`, found by Newton's method on
    /// 1 / length; if H is positive definite and its minimum is nearer, it is that minimum.
    [[nodiscard]] vector lowest(double radius, double shift) const {
        const bool convex = shift <= 4e-16 * size();
        double low = convex ? shift : shift / 2;
        vector step = vector::Zero(gradient.size());
        for (int round = 0; round < 20 && shift > 0; ++round) {
            matrix root = plus_identity(hessian, shift);
            if (!cholesky(root)) {
                low = shift;
                shift *= 1.2;
                continue;
            }
            step = -1.0 * solve(root, gradient);
            const double length = step.norm();
            if (length == 0 || (length < 1.02 * radius && (length > 0.9 * radius || shift < 1.02 * low))) break;
            vector tangent = step;
            solve_lower(root, tangent);
            const double newton = shift + (length / radius - 1) * length * length / tangent.squaredNorm();
            shift = newton > low ? newton : (low + shift) / 2;
        }
        if (step.norm() > radius) step *= radius / step.norm();
        return step;
    }

private:
    /// A bound on the model's slopes and curvatures that cannot overflow as a sum of squares would.
    [[nodiscard]] double size() const { return gradient.lpNorm<1>() + hessian.lpNorm<1>(); }

    matrix forget() {
        gradient.setZero();
        hessian.setZero();
        return hessian;
    }
};

} // namespace starling::asyncopt::detail
