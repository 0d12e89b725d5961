#pragma once

#include <starling/matrix.hpp>

#include <Eigen/Core>

#include <concepts>

namespace starling::knn {

/// The points of a cell that is about to be split, or a sample of them. They are not all the same.
template <real Scalar>
struct cell {
    Eigen::Map<const Eigen::MatrixX<Scalar>, Eigen::Unaligned, Eigen::OuterStride<>> points; ///< one in each row
    Eigen::Map<const Eigen::VectorX<Scalar>> lower; ///< the smallest coordinate on each axis
    Eigen::Map<const Eigen::VectorX<Scalar>> upper; ///< the largest
};

/// Chooses the axis to split. It is called from several threads at once. If the cell is flat along its choice, the
/// widest axis is taken.
template <class Policy, class Scalar>
concept split_axis = requires(const Policy policy, const cell<Scalar> c) {
    { policy(c) } -> std::integral;
};

/// Chooses where to split an axis; points at that value go to the lower side. It is called from several threads at
/// once. A value that would leave a side empty is moved inside the cell.
template <class Policy, class Scalar>
concept split_value = requires(const Policy policy, const cell<Scalar> c, Eigen::Index axis) {
    { policy(c, axis) } -> std::floating_point;
};

} // namespace starling::knn
