#pragma once

#include <asyncopt/detail/validation/rules.hpp>

#include <optional>

namespace starling::asyncopt {

/// Gives results to the updater at once, and takes back those that prove false. It confirms whatever is to become the
/// best, and samples the other results that the updater uses.
struct optimistic {
    int quorum = 2;                ///< distinct workers that must agree
    double tolerance = 1e-10;      ///< how far their numbers may differ, as a share of the larger
    double absolute_tolerance = 0; ///< added to that
    int pardons = 1;               ///< wrong results that a new worker is forgiven
    /// The share of jobs that are checks. Unset, it is low, and rises with the share of results that are disputed.
    std::optional<double> verification_rate{};
};

namespace detail {

inline validation_rules rules_of(const optimistic& v) {
    return validation_rules{validator_kind::optimistic, v.quorum,  v.tolerance,
                            v.absolute_tolerance,       v.pardons, v.verification_rate}
        .checked("asyncopt::optimistic");
}

} // namespace detail

} // namespace starling::asyncopt
