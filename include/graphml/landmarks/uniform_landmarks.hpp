#pragma once

#include <starling/matrix.hpp>
#include <starling/support/require.hpp>

#include <Eigen/Core>

#include <algorithm>

namespace starling::graphml {

/// Points drawn at random.
struct uniform_landmarks {
    /// The first `count` rows of a sample in random order.
    row_matrix<float> operator()(const row_matrix<float>& sample, Eigen::Index count, int /*threads*/) const {
        support::require_between<Eigen::Index>("graphml::uniform_landmarks", "count", count, 1, sample.rows());
        row_matrix<float> landmarks(count, sample.cols());
        std::copy_n(sample.data(), landmarks.size(), landmarks.data());
        return landmarks;
    }
};

} // namespace starling::graphml
