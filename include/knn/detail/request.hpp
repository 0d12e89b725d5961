#pragma once

#include <knn/detail/points.hpp>
#include <starling/support/memory.hpp>
#include <starling/support/require.hpp>

#include <Eigen/Core>

#include <cstddef>
#include <string_view>

namespace starling::knn::detail {

inline void require_k(std::string_view call, Eigen::Index k, Eigen::Index available, std::string_view kind = "points") {
    require_at_least(call, "k", k, 0);
    support::require_setting(k <= available, call, "k", k, ", but there are only ", available, " ", kind,
                             "; use a smaller k");
}

/// The same for the points of a store, or for the `others` than one of them.
template <real Scalar>
void require_k(std::string_view call, Eigen::Index k, const point_store<Scalar>& store, bool others = false) {
    const auto available = static_cast<Eigen::Index>(store.size - (others && store.size > 0 ? 1 : 0));
    if (k < 0 || k > available) [[unlikely]]
        require_k(call, k, available, concat(others ? "other " : "", "points", store.missing > 0 ? " with data" : ""));
}

inline void require_columns(std::string_view call, Eigen::Index columns, Eigen::Index dimension) {
    require(columns == dimension, call, ": the queries have ", columns, " columns, but the points have ", dimension,
            "; each query is a row");
}

/// Makes room for neighbours that are chosen from `searched` points.
template <class Result>
void allocate(std::string_view call, Result& found, Eigen::Index rows, Eigen::Index columns, Eigen::Index searched) {
    found.searched = searched;
    const double entries = static_cast<double>(rows) * static_cast<double>(columns);
    require_memory(entries * (sizeof(Eigen::Index) + sizeof(*found.distances.data())), call, ": ", entries,
                   " neighbours");
    found.indices.resize(rows, columns);
    found.distances.resize(rows, columns);
    prefer_huge_pages(found.indices.data(), static_cast<std::size_t>(entries));
    prefer_huge_pages(found.distances.data(), static_cast<std::size_t>(entries));
}

} // namespace starling::knn::detail
