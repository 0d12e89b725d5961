#pragma once

#include <knn/detail/query/matrix_input.hpp>
#include <knn/detail/query/nearest_collector.hpp>
#include <knn/detail/query/point_store.hpp>
#include <knn/detail/query/present_rows.hpp>
#include <knn/detail/query/results.hpp>
#include <knn/detail/query/searcher.hpp>
#include <knn/detail/query/validation.hpp>
#include <knn/neighbors.hpp>
#include <starling/support/memory.hpp>

#include <Eigen/Core>

#include <cstddef>
#include <span>

// The k nearest neighbours of one point, with no threads, sorting or allocation.
namespace starling::knn::detail {

template <searcher Searcher, real Scalar>
void search_one(const Searcher& index, const Scalar* query, std::span<neighbor<Scalar>> found) {
    if constexpr (requires { index.search_one(query, found); }) {
        index.search_one(query, found); // any_searcher, which hides its kernel
    } else {
        nearest_collector<typename Searcher::kernel_type> c({index.store(), index.metric()});
        c.start(query, found.size());
        index.search(c);
        std::size_t j = 0;
        for (const candidate& next : c.finish()) found[j++] = {next.row, rounded<Scalar>(next.distance)};
    }
}

template <searcher Searcher, class Derived, real Scalar>
void find_nearest_to(const Searcher& index, const Eigen::DenseBase<Derived>& point, std::span<neighbor<Scalar>> found) {
    static constexpr input_name name{"knn::nearest_to", "query", "fill it in, or build the index with skip_missing"};
    const point_store<Scalar>& store = index.store();
    const std::size_t dimension = store.columns();
    require_k(name.call, std::ssize(found), store);
    require(static_cast<std::size_t>(point.size()) == dimension && (point.rows() == 1 || point.cols() == 1), name.call,
            ": the query is ", point.rows(), " by ", point.cols(), "; give one point with ", dimension, " coordinates");
    const auto coordinate = [&](std::size_t axis) {
        const auto i = static_cast<Eigen::Index>(axis);
        return point.rows() == 1 ? point(0, i) : point(i, 0);
    };
    scratch<Scalar, 256> query;
    query.reserve(store.dimension);
    const bool embeds = store.embedded != embedding::none;
    if (embeds && embed_query(name, store, coordinate, query.data())) return search_one(index, query.data(), found);
    if (embeds || (store.skip_missing && is_missing(dimension, coordinate))) {
        for (neighbor<Scalar>& none : found) none = {no_neighbor, infinity<Scalar>};
        return;
    }
    if constexpr (narrows<typename Derived::Scalar, Scalar>)
        require_small_rounding<Scalar>(name, 0, store.box, coordinate);
    const std::span<const double> periods = index.periods();
    for (std::size_t axis = 0; axis < dimension; ++axis) {
        query[axis] = static_cast<Scalar>(coordinate(axis));
        require_valid_coordinate(name, 0, axis, query[axis], periods);
    }
    search_one(index, query.data(), found);
}

} // namespace starling::knn::detail
