#pragma once

#include <graphml/detail/numerics/kmeans.hpp>
#include <graphml/landmarks/kmeans_landmarks.hpp>

#include <algorithm>

namespace starling::graphml::detail {

template <lazy>
row_matrix<float> choose_by_kmeans(const row_matrix<float>& sample, Index count, int steps, const run_context& run) {
    constexpr std::string_view call = "graphml::kmeans_landmarks";
    require_at_least(call, "steps", steps, 0);
    require_between<Index>(call, "count", count, 1, sample.rows());
    row_matrix<float> centres(count, sample.cols());
    std::copy_n(sample.data(), centres.size(), centres.data());
    lloyd(sample, centres, steps, run);
    return centres;
}

} // namespace starling::graphml::detail
