#pragma once

#include <graphml/detail/input/rescaling.hpp>
#include <starling/matrix.hpp>

#include <Eigen/Core>

namespace starling::graphml::detail {

/// Takes a point x to the row f = k(x, Z) L^-T, where Z are the landmarks and L L^T = k(Z, Z). The product of two such
/// rows is Nystrom's estimate of their points' weight, so f . column_sums is that of the point's degree.
struct landmark_map {
    rescaling coordinates;       ///< in which a built-in kernel has the width 1
    row_matrix<float> landmarks; ///< Z, in those coordinates
    Eigen::MatrixXd inverse;     ///< L^-T
    Eigen::VectorXf column_sums; ///< of f over the graph's points
    double width = 0;            ///< of a built-in kernel, in the features' units
    double unit = 1;             ///< what the weights of a caller's kernel are divided by
};

} // namespace starling::graphml::detail
