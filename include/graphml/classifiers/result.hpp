#pragma once

#include <starling/matrix.hpp>

#include <Eigen/Core>

#include <cstdint>

namespace starling::graphml {

/// In place of a class: among given labels, "unknown"; in a result, "no data, or in a graph's component with no label".
inline constexpr int unlabeled = -1;

/// The most classes that a classifier takes.
inline constexpr int max_classes = 1000;

/// What a classifier finds.
struct result {
    Eigen::VectorXi labels;  ///< for each point
    Eigen::VectorXi classes; ///< the labels that there are, from the lowest

    /// A row for each point and a column for each of `classes`; the highest gives the label. They are not
    /// probabilities. A point with no data has zeros, and one that no label reaches has equal scores.
    row_matrix<float> scores;

    int rounds = 0;         ///< of the iteration
    bool converged = false; ///< false if it was `max_rounds` that ended the iteration

    /// From a model: how many points lie far from all that it was fitted to. Many are a sign of other units.
    Eigen::Index outliers = 0;

    /// The classes as combinations of the basis's eigenvectors, for `predict`. Empty from `poisson`.
    Eigen::MatrixXd coefficients;
    std::uint64_t basis_id = 0; ///< a hash of the basis, by which `predict` knows it
};

} // namespace starling::graphml
