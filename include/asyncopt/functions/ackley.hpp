#pragma once

#include <asyncopt/detail/functions/sine.hpp>
#include <asyncopt/functions/test_function.hpp>

#include <Eigen/Core>

#include <numbers>

namespace starling::asyncopt {

namespace detail {

struct ackley_formula {
    static constexpr double bound = 32;
    static constexpr double lowest_at = 0;

    template <class Derived>
    static per_row<Derived> rows(const Eigen::ArrayBase<Derived>& z) {
        const per_row<Derived> root_mean_square = z.square().rowwise().mean().sqrt();
        const per_row<Derived> mean_sine_square = sin_pi_squared(z).rowwise().mean();
        return 20 * (1 - (-0.2 * root_mean_square).exp()) + std::numbers::e * (1 - (-2 * mean_sine_square).exp());
    }
};

} // namespace detail

namespace functions {

/// Ackley: 20 + e - 20 exp(-0.2 sqrt(mean z^2)) - exp(mean cos 2 pi z). Multimodal, and nearly flat far from 0.
using ackley = test_function<detail::ackley_formula>;

} // namespace functions

} // namespace starling::asyncopt
