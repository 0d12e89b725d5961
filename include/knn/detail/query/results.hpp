#pragma once

#include <knn/detail/query/point_store.hpp>
#include <starling/support/memory.hpp>
#include <starling/support/require.hpp>

#include <Eigen/Core>

#include <cstddef>
#include <string_view>

// Checks the size of a result, and makes room for it.
namespace starling::knn::detail {

[[noreturn, gnu::cold, gnu::noinline]] inline void refuse_k(std::string_view call, Eigen::Index k,
                                                            Eigen::Index available, std::string_view other = "",
                                                            std::string_view with_data = "") {
    require_at_least(call, "k", k, 0);
    refuse_setting(call, "k", k, ", but there are only ", available, other, " points", with_data, "; use a smaller k");
}

/// Refuses more neighbours than a store has points, or than it has `others` than one of them.
template <real Scalar>
void require_k(std::string_view call, Eigen::Index k, const point_store<Scalar>& store, bool others = false) {
    const auto available = static_cast<Eigen::Index>(store.size - (others && store.size > 0 ? 1 : 0));
    if (k < 0 || k > available) [[unlikely]]
        refuse_k(call, k, available, others ? " other" : "", store.missing > 0 ? " with data" : "");
}

/// Refuses a result that cannot fit in memory.
template <real Scalar>
void require_room(std::string_view call, Eigen::Index rows, Eigen::Index columns) {
    const double entries = static_cast<double>(rows) * static_cast<double>(columns);
    require_memory(entries * (sizeof(Eigen::Index) + sizeof(Scalar)), call, ": ", entries, " neighbours");
}

/// Makes room for neighbours that are chosen from `searched` points.
template <real Scalar, template <real> class Result>
void allocate(std::string_view call, Result<Scalar>& found, Eigen::Index rows, Eigen::Index columns,
              Eigen::Index searched) {
    require_room<Scalar>(call, rows, columns);
    found.searched = searched;
    found.indices.resize(rows, columns);
    found.distances.resize(rows, columns);
    prefer_huge_pages(found.indices.data(), static_cast<std::size_t>(rows * columns));
    prefer_huge_pages(found.distances.data(), static_cast<std::size_t>(rows * columns));
}

} // namespace starling::knn::detail
