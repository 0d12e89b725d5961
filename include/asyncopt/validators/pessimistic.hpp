#pragma once

#include <asyncopt/detail/validation/rules.hpp>

#include <optional>

namespace starling::asyncopt {

/// Checks the results that the updater would use, and holds each back until a quorum agrees. The updater never breeds
/// from a false claim.
struct pessimistic {
    int quorum = 2;                ///< distinct workers that must agree
    double tolerance = 1e-10;      ///< how far their numbers may differ, as a share of the larger
    double absolute_tolerance = 0; ///< added to that
    int pardons = 1;               ///< wrong results that a new worker is forgiven
    /// The share of jobs that are checks. Unset, it is Q / (Q + N), for Q waiting results and a population of N.
    std::optional<double> verification_rate{};
};

namespace detail {

inline validation_rules rules_of(const pessimistic& v) {
    return validation_rules{validator_kind::pessimistic, v.quorum,  v.tolerance,
                            v.absolute_tolerance,        v.pardons, v.verification_rate}
        .checked("asyncopt::pessimistic");
}

} // namespace detail

} // namespace starling::asyncopt
