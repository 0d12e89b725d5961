#pragma once

#include <graphml/detail/input/rescaling.hpp>
#include <starling/matrix.hpp>

#include <Eigen/Core>

namespace starling::graphml::detail {

/// The Mumford-Shah fidelity term, which takes weight * |x - c|^2 from the score of the class with the mean c.
struct class_means {
    rescaling coordinates;
    row_matrix<float> centres;
    float weight = 0;
};

/// The scores of the last round of `mumford_shah` are Phi `diffused`, with the term of these means.
struct last_round {
    Eigen::MatrixXd diffused;
    class_means means;
};

} // namespace starling::graphml::detail
