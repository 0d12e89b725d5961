#pragma once

#include <asyncopt/point.hpp>
#include <starling/random.hpp>

#include <Eigen/Core>

#include <concepts>

namespace starling::asyncopt {

/// Makes children from parents. Both are matrices with one point per row, and the parents come best first.
/// A member `parents` says how many it wants; without one, as for a lambda, it gets two.
template <class Policy>
concept recombination =
    std::copy_constructible<Policy> && requires(const Policy& policy, const points& parents, random_stream& random) {
        { policy(parents, random) } -> std::convertible_to<Eigen::MatrixXd>;
    };

} // namespace starling::asyncopt
