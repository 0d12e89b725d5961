#pragma once

#include <starling/random.hpp>
#include <starling/support/require.hpp>

#include <Eigen/Core>

namespace starling::asyncopt {

/// Blend crossover (BLX-alpha), for a box: x_i <- x_i + u (mate_i - x_i), with u uniform between -reach and 1 + reach.
/// Steps thus shrink as neighbours converge.
struct blend {
    double reach = 0.5; ///< alpha

    /// Throws argument_error for a setting that is out of range.
    void check() const { support::require_between("asyncopt::blend", "reach", reach, 0, 10); }

    /// Changes `x` into a child of `x` and `mate`.
    void operator()(Eigen::VectorXd& x, const Eigen::VectorXd& mate, random_stream& random) const {
        for (Eigen::Index i = 0; i < x.size(); ++i) x[i] += random.uniform(-reach, 1 + reach) * (mate[i] - x[i]);
    }
};

} // namespace starling::asyncopt
