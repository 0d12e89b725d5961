#pragma once

#include <knn/splits/cell.hpp>

#include <Eigen/Core>

namespace starling::knn {

/// Splits the axis along which the cell is widest.
struct largest_range {
    /// The axis to split.
    template <real Scalar>
    Eigen::Index operator()(const cell<Scalar>& c) const {
        Eigen::Index widest = 0;
        double largest = 0;
        for (Eigen::Index axis = 0; axis < c.lower.size(); ++axis) {
            const double range = double{c.upper[axis]} - double{c.lower[axis]};
            widest = range > largest ? axis : widest;
            largest = range > largest ? range : largest;
        }
        return widest;
    }
};

} // namespace starling::knn
