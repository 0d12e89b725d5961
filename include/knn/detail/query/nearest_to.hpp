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

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

// The nearest neighbours of one point, with no threads, sorting or allocation.
namespace starling::knn::detail {

/// Asks for the `k` nearest within a radius, which go to the start of `found`, or else replace what is in `list`.
template <real Scalar>
struct single_request {
    std::size_t k = 0;
    Scalar radius = infinity<Scalar>;
    neighbor<Scalar>* found = nullptr;
    std::vector<neighbor<Scalar>>* list = nullptr;
};

/// Returns how many there are.
template <searcher Searcher, real Scalar>
std::size_t search_one(const Searcher& index, const Scalar* query, const single_request<Scalar>& request) {
    if constexpr (requires { index.search_one(query, request); }) {
        return index.search_one(query, request); // any_searcher, which hides its kernel
    } else {
        nearest_collector<typename Searcher::kernel_type> c({index.store(), index.metric()});
        c.start(query, request.k, bound_at(c.kernel(), request.radius));
        index.search(c);
        const ranked_points nearest = c.finish();
        const std::size_t size = nearest.within(request.radius);
        if (request.list != nullptr) request.list->resize(size);
        neighbor<Scalar>* const found = request.list != nullptr ? request.list->data() : request.found;
        for (std::size_t j = 0; j < size; ++j)
            found[j] = {index.store().index_of(nearest.row(j)), rounded<Scalar>(nearest.distance(j))};
        return size;
    }
}

/// Writes a user's point as a valid query. False if it has no data and is skipped.
template <searcher Searcher, class Derived, real Scalar>
bool read_query(std::string_view call, const Searcher& index, const Eigen::DenseBase<Derived>& point, Scalar* query) {
    const input_name name{call, "query", "fill it in, or build the index with skip_missing"};
    const point_store<Scalar>& store = index.store();
    const std::size_t dimension = store.columns();
    if (dimension == 0) return false;
    require(static_cast<std::size_t>(point.size()) == dimension && (point.rows() == 1 || point.cols() == 1), call,
            ": the query is ", point.rows(), " by ", point.cols(), "; give one point with ", dimension, " coordinates");
    const auto coordinate = [&](std::size_t axis) {
        const auto i = static_cast<Eigen::Index>(axis);
        return point.rows() == 1 ? point(0, i) : point(i, 0);
    };
    if (store.embedded != embedding::none) return embed_query(name, store, coordinate, query);
    if (store.skip_missing && is_missing(dimension, coordinate)) return false;
    if constexpr (narrows<typename Derived::Scalar, Scalar>)
        require_small_rounding<Scalar>(name, 0, store.box, coordinate);
    const std::span<const double> periods = index.periods();
    for (std::size_t axis = 0; axis < static_cast<std::size_t>(point.size()); ++axis) {
        query[axis] = static_cast<Scalar>(coordinate(axis));
        require_valid_coordinate(name, 0, axis, query[axis], periods);
    }
    return true;
}

/// Returns how many there are. The rest of `request.found` is filled with no_neighbor.
template <searcher Searcher, class Derived, real Scalar>
std::size_t find_nearest_to(std::string_view call, const Searcher& index, const Eigen::DenseBase<Derived>& point,
                            const single_request<Scalar>& request) {
    scratch<Scalar, 256> query;
    query.reserve(index.store().dimension);
    const std::size_t size =
        read_query(call, index, point, query.data()) ? search_one(index, query.data(), request) : 0;
    if (request.list != nullptr) {
        request.list->resize(size);
    } else {
        std::fill(request.found + size, request.found + request.k, neighbor<Scalar>{no_neighbor, infinity<Scalar>});
    }
    return size;
}

} // namespace starling::knn::detail
