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

namespace detail {

/// Fails to compile with one sentence on what a recombination lacks.
template <class Policy>
consteval bool explain_recombination() {
    constexpr bool copyable = std::copy_constructible<Policy>;
    constexpr bool callable = std::invocable<const Policy&, const points&, random_stream&>;
    constexpr bool valid = recombination<Policy>;
    static_assert(copyable, "asyncopt: the recombination must be copyable");
    static_assert(!copyable || callable,
                  "asyncopt: the recombination has no `operator()(points parents, random_stream&) const`");
    static_assert(!copyable || !callable || valid,
                  "asyncopt: the recombination must return an Eigen::MatrixXd with one child per row");
    return true;
}

} // namespace detail

} // namespace starling::asyncopt
