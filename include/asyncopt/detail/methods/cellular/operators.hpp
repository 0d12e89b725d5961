#pragma once

#include <asyncopt/crossover/blend.hpp>
#include <asyncopt/crossover/two_point.hpp>
#include <asyncopt/mutation/bit_flip.hpp>
#include <asyncopt/mutation/gaussian.hpp>
#include <asyncopt/spaces/bits.hpp>
#include <asyncopt/spaces/region.hpp>

#include <concepts>

namespace starling::asyncopt::detail {

/// The default of a crossover or mutation setting, which `resolve` replaces by the usual one for the space.
struct automatic {};

template <class Domain, class ForBits, class ForBox, class Policy>
auto resolve(const Policy& policy) {
    if constexpr (std::same_as<Policy, automatic> && std::same_as<Domain, bits>) {
        return ForBits{};
    } else if constexpr (std::same_as<Policy, automatic> && std::same_as<Domain, region>) {
        return ForBox{};
    } else {
        return policy;
    }
}

template <class Domain, class Crossover>
auto crossover_for(const Crossover& policy) {
    return resolve<Domain, two_point, blend>(policy);
}

template <class Domain, class Mutation>
auto mutation_for(const Mutation& policy) {
    return resolve<Domain, bit_flip, gaussian>(policy);
}

template <class Policy>
void check_policy([[maybe_unused]] const Policy& policy) {
    if constexpr (requires { policy.check(); }) policy.check();
}

} // namespace starling::asyncopt::detail
