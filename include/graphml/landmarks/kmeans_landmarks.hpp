#pragma once

#include <graphml/detail/run_context.hpp>
#include <starling/matrix.hpp>

#include <Eigen/Core>

namespace starling::graphml {

namespace detail {

template <lazy = void>
row_matrix<float> choose_by_kmeans(const row_matrix<float>& sample, Index count, int steps, const run_context& run);

} // namespace detail

/// Random points, moved by a few steps of k-means on the sample, which lowers the error of the eigenvalues.
struct kmeans_landmarks {
    int steps = 3; ///< of Lloyd's algorithm

    /// `count` landmarks, from a sample in random order.
    row_matrix<float> operator()(const row_matrix<float>& sample, Eigen::Index count, int threads) const {
        return detail::choose_by_kmeans(sample, count, steps, {"graphml::kmeans_landmarks", threads});
    }
};

} // namespace starling::graphml

#ifndef STARLING_COMPILED
#include <graphml/detail/bases/kmeans_choice.hpp>
#endif
