#pragma once

#include <knn/detail/query/nearest_writer.hpp>
#include <knn/detail/query/point_store.hpp>
#include <knn/detail/query/query_set.hpp>
#include <knn/detail/query/results.hpp>
#include <knn/detail/query/searcher.hpp>
#include <knn/neighbors.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cstddef>
#include <span>

namespace starling::knn::detail {

/// The k nearest neighbours of a batch of queries.
template <searcher Searcher, real Scalar>
neighbors<Scalar> find_nearest(const Searcher& index, const query_set<Scalar>& queries, Eigen::Index k) {
    const point_store<Scalar>& store = index.store();
    neighbors<Scalar> found;
    allocate(queries.context.call(), found, static_cast<Eigen::Index>(queries.rows), k, store.indices());
    const std::span<Eigen::Index> indices(found.indices.data(), static_cast<std::size_t>(found.indices.size()));
    if (indices.empty()) return found;
    if (queries.missing > 0) {
        std::ranges::fill(indices, no_neighbor);
        std::fill_n(found.distances.data(), indices.size(), infinity<Scalar>);
    }
    queries.search(index,
                   nearest_writer<Scalar>{static_cast<std::size_t>(k), queries.own ? left_out::itself : left_out::none,
                                          indices.data(), found.distances.data()});
    if (store.ids.size() == 0) return found;
    for (Eigen::Index& i : indices) i = i == no_neighbor ? i : store.index_of(static_cast<std::size_t>(i));
    return found;
}

} // namespace starling::knn::detail
