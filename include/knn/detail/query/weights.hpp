#pragma once

#include <knn/detail/query/points.hpp>
#include <knn/neighbors.hpp>
#include <knn/weighting.hpp>
#include <starling/support/require.hpp>

#include <Eigen/Core>

#include <concepts>
#include <string_view>

namespace starling::knn::detail {

/// One query's neighbours, in either kind of result.
template <real Scalar>
struct neighbor_row {
    const Eigen::Index* indices;
    const Scalar* distances;
    Eigen::Index size;
};

template <real Scalar>
Eigen::Index queries_in(const neighbors<Scalar>& found) {
    require(found.indices.rows() == found.distances.rows() && found.indices.cols() == found.distances.cols(),
            "knn::neighbors: the indices and the distances differ in shape");
    return found.indices.rows();
}

template <real Scalar>
Eigen::Index queries_in(const neighbor_lists<Scalar>& found) {
    return found.size();
}

template <real Scalar>
neighbor_row<Scalar> row_of(const neighbors<Scalar>& found, Eigen::Index i) {
    const Eigen::Index k = found.indices.cols();
    const bool has_data = k > 0 && found.indices(i, 0) != no_neighbor;
    return {found.indices.data() + i * k, found.distances.data() + i * k, has_data ? k : 0};
}

template <real Scalar>
neighbor_row<Scalar> row_of(const neighbor_lists<Scalar>& found, Eigen::Index i) {
    return {found.indices.data() + found.offsets[i], found.distances.data() + found.offsets[i], found.count(i)};
}

/// Calls `use(index, weight)` for each neighbour of query i, where `known` points have a label or a value. To have
/// none is an error, unless the caller `has_fallback`.
template <search_result Result, std::invocable<Eigen::Index, double> Use>
void for_each_weight(std::string_view call, const Result& found, Eigen::Index i, Eigen::Index known, weighting weights,
                     bool has_fallback, const Use& use) {
    const auto row = row_of(found, i);
    require(found.searched == 0 || known == found.searched, call, ": ", known, " rows were given, but the index has ",
            found.searched, " points; give one for each, or for a dynamic_index one for each id below next_id()");
    require(row.size > 0 || has_fallback, call, ": query ", i,
            " has no neighbours; use a larger k or radius, or give a fallback for such queries as the fourth argument");
    for (Eigen::Index j = 0; j < row.size; ++j) {
        require(row.indices[j] >= 0 && row.indices[j] < known, call, ": query ", i, " has the neighbour ",
                row.indices[j], ", but only ", known, " rows were given; give one for each point of the index");
        // Relative to the nearest, no weight overflows.
        const bool full = weights == weighting::uniform || row.distances[j] == row.distances[0];
        use(row.indices[j], full ? 1 : double{row.distances[0]} / double{row.distances[j]});
    }
}

} // namespace starling::knn::detail
