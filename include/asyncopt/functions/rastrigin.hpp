#pragma once

#include <asyncopt/detail/functions/sine.hpp>
#include <asyncopt/functions/test_function.hpp>

#include <Eigen/Core>

namespace starling::asyncopt {

namespace detail {

struct rastrigin_formula {
    static constexpr double bound = 5.12;
    static constexpr double lowest_at = 0;

    template <class Derived>
    static per_row<Derived> rows(const Eigen::ArrayBase<Derived>& z) {
        return (z.square() + 20 * sin_pi_squared(z)).rowwise().sum();
    }
};

} // namespace detail

namespace functions {

/// Rastrigin: the sum of z^2 + 10 (1 - cos 2 pi z). Separable, with a local minimum near each integer point.
using rastrigin = test_function<detail::rastrigin_formula>;

} // namespace functions

} // namespace starling::asyncopt
