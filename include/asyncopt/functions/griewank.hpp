#pragma once

#include <asyncopt/detail/functions/sine.hpp>
#include <asyncopt/functions/test_function.hpp>

#include <Eigen/Core>

#include <numbers>

namespace starling::asyncopt {

namespace detail {

struct griewank_formula {
    static constexpr double bound = 600;
    static constexpr double lowest_at = 0;

    template <class Derived>
    static per_row<Derived> rows(const Eigen::ArrayBase<Derived>& z) {
        using row = Eigen::Array<double, 1, Eigen::Dynamic>;
        const row turns = row::LinSpaced(z.cols(), 1, static_cast<double>(z.cols())).rsqrt() / (2 * std::numbers::pi);
        const per_row<Derived> cosines = (1 - 2 * sin_pi_squared(z.rowwise() * turns)).rowwise().prod();
        return z.square().rowwise().sum() / 4000 + (1 - cosines);
    }
};

} // namespace detail

namespace functions {

/// Griewank: 1 + the sum of z_i^2 / 4000 - the product of cos(z_i / sqrt i). Multimodal and not separable.
using griewank = test_function<detail::griewank_formula>;

} // namespace functions

} // namespace starling::asyncopt
