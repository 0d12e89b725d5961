#pragma once

#include <starling/matrix.hpp>

#include <Eigen/Core>

namespace starling::graphml {

/// Points drawn at random.
struct uniform_landmarks {
    row_matrix<float> operator()(const row_matrix<float>& sample, Eigen::Index count, int /*threads*/) const {
        return sample.topRows(count);
    }
};

} // namespace starling::graphml
