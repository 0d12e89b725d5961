#pragma once

#include <asyncopt/point.hpp>
#include <starling/random.hpp>
#include <starling/support/require.hpp>

#include <Eigen/Core>

#include <concepts>

namespace starling::asyncopt {

/// Randomised simplex recombination: one child on the line from the worst parent w through the centroid c of the
/// others, c + t (c - w), with t uniform between -reach and reach.
struct simplex {
    int parents = 4;    ///< how many it takes
    double reach = 1.5; ///< t = 1 is the reflection of Nelder and Mead

    /// Throws argument_error for a setting that is out of range.
    void check() const {
        support::require_at_least("asyncopt::simplex", "parents", parents, 2);
        support::require_between("asyncopt::simplex", "reach", reach, 0, 100);
    }

    /// The children, one per row, of parents that come best first.
    template <std::convertible_to<points> Parents = points>
    Eigen::MatrixXd operator()(const Parents& ranked, random_stream& random) const {
        const Eigen::RowVectorXd centre = ranked.topRows(ranked.rows() - 1).colwise().mean();
        return centre + random.uniform(-reach, reach) * (centre - ranked.row(ranked.rows() - 1));
    }
};

} // namespace starling::asyncopt
