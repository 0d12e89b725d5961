#pragma once

#include <knn/splits/cell.hpp>

#include <Eigen/Core>

namespace starling::knn {

/// Splits halfway between the outermost points, which gives square cells of unequal counts.
struct cell_midpoint {
    /// The coordinate at which to split `axis`.
    template <real Scalar>
    Scalar operator()(const cell<Scalar>& c, Eigen::Index axis) const {
        return c.lower[axis] / 2 + c.upper[axis] / 2;
    }
};

} // namespace starling::knn
