#pragma once

#include <Eigen/Core>

#include <cmath>

// The comparison of candidates on labels that they were not given.
namespace starling::graphml::detail {

/// For each held-out label, or group of labels that are not independent, how many a candidate has found.
using held_out_hits = Eigen::VectorXi;

/// By how many labels a challenger beats the candidate that is preferred, less `deviations` standard deviations of that
/// difference (McNemar's test).
inline double lead_of(const held_out_hits& challenger, const held_out_hits& preferred, double deviations) {
    return (challenger - preferred).sum() -
           deviations * std::sqrt((challenger - preferred).cast<double>().squaredNorm());
}

} // namespace starling::graphml::detail
