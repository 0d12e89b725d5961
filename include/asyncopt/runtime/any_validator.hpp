#pragma once

#include <asyncopt/detail/validation/rules.hpp>
#include <starling/support/require.hpp>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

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

    static std::vector<std::string> kinds() { return {"none", "optimistic", "pessimistic", "full-quorum"}; }
};

namespace detail {

/// Empty for "none". Throws argument_error for another kind, or settings that cannot work.
inline std::optional<validation_rules> chosen_rules(const any_validator& v) {
    std::string kind = v.kind;
    std::ranges::replace(kind, '_', '-');
    if (kind == "none") return std::nullopt;
    validation_rules rules{validator_kind::optimistic, v.quorum,  v.tolerance,
                           v.absolute_tolerance,       v.pardons, v.verification_rate};
    if (kind == "pessimistic") {
        rules.kind = validator_kind::pessimistic;
    } else if (kind == "full-quorum") {
        rules.kind = validator_kind::full_quorum;
        rules.rate.reset();
    } else if (kind != "optimistic") {
        support::refuse_setting("asyncopt::any_validator", "kind", "'" + v.kind + "'",
                                " is not one of none, optimistic, pessimistic, full-quorum");
    }
    return rules.checked("asyncopt::any_validator");
}

} // namespace detail

} // namespace starling::asyncopt
