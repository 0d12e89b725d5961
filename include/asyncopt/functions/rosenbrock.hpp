#pragma once

#include <asyncopt/functions/test_function.hpp>

#include <Eigen/Core>

namespace starling::asyncopt {

namespace detail {

struct rosenbrock_formula {
    static constexpr double bound = 30;
    static constexpr double lowest_at = 1;

    template <class Derived>
    static per_row<Derived> rows(const Eigen::ArrayBase<Derived>& z) {
        if (z.cols() == 1) return (1 - z.col(0)).square();
        const auto left = z.leftCols(z.cols() - 1);
        const auto right = z.rightCols(z.cols() - 1);
        return (100 * (right - left.square()).square() + (1 - left).square()).rowwise().sum();
    }
};

} // namespace detail

namespace functions {

/// Rosenbrock: the sum of 100 (z_i+1 - z_i^2)^2 + (1 - z_i)^2. A curved valley, lowest at (1, ..., 1).
/// In one dimension it is (1 - z)^2.
using rosenbrock = test_function<detail::rosenbrock_formula>;

} // namespace functions

} // namespace starling::asyncopt
