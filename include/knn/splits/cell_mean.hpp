#pragma once

#include <knn/splits/cell.hpp>

#include <Eigen/Core>

namespace starling::knn {

/// Splits at the mean of the points.
struct cell_mean {
    /// The coordinate at which to split `axis`.
    template <real Scalar>
    Scalar operator()(const cell<Scalar>& c, Eigen::Index axis) const {
        const Scalar share = 1 / static_cast<Scalar>(c.points.rows());
        return (c.points.col(axis) * share).sum(); // the plain sum could overflow
    }
};

} // namespace starling::knn
