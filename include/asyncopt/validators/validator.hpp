#pragma once

#include <asyncopt/detail/validation/rules.hpp>
#include <asyncopt/validators/full_quorum.hpp>
#include <asyncopt/validators/optimistic.hpp>
#include <asyncopt/validators/pessimistic.hpp>

#include <concepts>

namespace starling::asyncopt {

/// Believes every result.
struct no_validator {};

namespace detail {

/// A validator that is chosen at run time.
inline validation_rules rules_of(const validation_rules& rules) {
    return rules;
}

} // namespace detail

/// `full_quorum`, `pessimistic`, `optimistic` or `no_validator`.
template <class T>
concept validator = std::same_as<T, no_validator> || requires(const T& policy) { detail::rules_of(policy); };

} // namespace starling::asyncopt
