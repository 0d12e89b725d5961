#pragma once

#include <asyncopt/mutation/mutation.hpp>
#include <asyncopt/spaces/region.hpp>
#include <starling/random.hpp>
#include <starling/support/require.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cstdint>
#include <optional>

namespace starling::asyncopt {

/// Gaussian mutation, for a box: moves each coordinate, with the chance `rate`, by a normal step.
struct gaussian {
    std::optional<double> rate{}; ///< unset: 0.5 / dimension
    double step = 0.1;            ///< its deviation, as a share of the range; at least 1 for an integer

    /// Throws argument_error for a setting that is out of range.
    void check() const {
        support::require_between("asyncopt::gaussian", "rate", rate.value_or(0), 0, 1);
        support::require_between("asyncopt::gaussian", "step", step, 0, 10);
    }

    /// Mutates `x` in place.
    void operator()(Eigen::VectorXd& x, const region& domain, random_stream& random) const {
        detail::for_some_genes(x.size(), detail::gene_rate(rate, x.size()), random, [&](std::int64_t i) {
            x[i] += std::max(step * domain.width(i), domain.step[i]) * random.normal();
        });
    }
};

} // namespace starling::asyncopt
