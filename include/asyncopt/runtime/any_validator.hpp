#pragma once

#include <asyncopt/detail/validation/rules.hpp>
#include <starling/kinds.hpp>

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

template <>
struct starling::kind_names<starling::asyncopt::detail::validator_kind> {
    static constexpr std::string_view setting = "validator";
    static constexpr std::array<std::string_view, 4> names{"full-quorum", "pessimistic", "optimistic", "none"};
};

namespace starling::asyncopt {

/// A validator whose kind is a value, for `minimize`, `maximize` and `any_search`. Its settings are those of
/// `optimistic`.
struct any_validator {
    std::string kind = "none"; ///< one of `kinds()`; `_` may stand for `-`
    int quorum = 2;
    double tolerance = 1e-10;
    double absolute_tolerance = 0;
    int pardons = 1;
    std::optional<double> verification_rate{}; ///< a full quorum checks every result, whatever this is

    static std::vector<std::string> kinds() { return support::all_names<detail::validator_kind>(); }
};

namespace detail {

/// Empty for "none". Throws argument_error for an unknown kind, or settings that cannot work.
inline std::optional<validation_rules> chosen_rules(const any_validator& v) {
    const auto kind = kind_named<validator_kind>(v.kind);
    if (kind == validator_kind::none) return std::nullopt;
    const auto rate = kind == validator_kind::full_quorum ? std::nullopt : v.verification_rate;
    return validation_rules{kind, v.quorum, v.tolerance, v.absolute_tolerance, v.pardons, rate}.checked(
        "asyncopt::any_validator");
}

} // namespace detail

} // namespace starling::asyncopt
