#pragma once

#include <asyncopt/functions/test_function.hpp>

#include <Eigen/Core>

namespace starling::asyncopt {

namespace detail {

struct sphere_formula {
    static constexpr double bound = 100;
    static constexpr double lowest_at = 0;

    template <class Derived>
    static per_row<Derived> rows(const Eigen::ArrayBase<Derived>& z) {
        return z.square().rowwise().sum();
    }
};

} // namespace detail

namespace functions {

/// Sphere: the sum of z^2. Convex and separable.
using sphere = test_function<detail::sphere_formula>;

} // namespace functions

} // namespace starling::asyncopt
