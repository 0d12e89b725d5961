#pragma once

#include <asyncopt/detail/validation/rules.hpp>

namespace starling::asyncopt {

/// Has every point evaluated by a quorum of workers before the updater hears of it. It is the only validator that
/// catches a worker who makes good points look bad.
struct full_quorum {
    int quorum = 2;                ///< distinct workers that must agree
    double tolerance = 1e-10;      ///< how far their numbers may differ, as a share of the larger
    double absolute_tolerance = 0; ///< added to that
    int pardons = 1;               ///< wrong results that a new worker is forgiven
};

namespace detail {

inline validation_rules rules_of(const full_quorum& v) {
    return validation_rules{validator_kind::full_quorum, v.quorum, v.tolerance, v.absolute_tolerance, v.pardons}
        .checked("asyncopt::full_quorum");
}

} // namespace detail

} // namespace starling::asyncopt
