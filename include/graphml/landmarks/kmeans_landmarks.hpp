#pragma once

#include <graphml/detail/kmeans.hpp>
#include <starling/matrix.hpp>
#include <starling/support/require.hpp>

#include <Eigen/Core>

namespace starling::graphml {

/// Random points, moved by a few steps of k-means on the sample. They stand for the data far better than before.
struct kmeans_landmarks {
    int steps = 3;

    row_matrix<float> operator()(const row_matrix<float>& sample, Eigen::Index count, int threads) const {
        support::require_at_least("graphml::kmeans_landmarks", "steps", steps, 0);
        row_matrix<float> centres = sample.topRows(count);
        detail::lloyd(sample, centres, steps, threads);
        return centres;
    }
};

} // namespace starling::graphml
