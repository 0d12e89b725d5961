#pragma once

#include <starling/support/require.hpp>

#include <Eigen/Core>

#include <concepts>

namespace starling {

/// The number types that knn and graphml compute in.
template <class T>
concept real = std::same_as<T, float> || std::same_as<T, double>;

/// A matrix whose rows lie side by side in memory.
template <class T>
using row_matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// Plain memory seen as a matrix, without a copy. Row i starts at `data + i * stride`: the stride counts numbers, not
/// bytes, and 0 means `columns`.
template <support::number T>
auto view_rows(const T* data, Eigen::Index rows, Eigen::Index columns, Eigen::Index stride = 0) {
    support::require_at_least("starling::view_rows", "rows", rows, 0);
    support::require_at_least("starling::view_rows", "columns", columns, 0);
    if (stride != 0) support::require_at_least("starling::view_rows", "stride", stride, columns);
    support::require(data != nullptr || rows == 0, "starling::view_rows: data is null, but rows = ", rows);
    const Eigen::OuterStride<> step(stride == 0 ? columns : stride);
    return Eigen::Map<const row_matrix<T>, Eigen::Unaligned, Eigen::OuterStride<>>(data, rows, columns, step);
}

} // namespace starling
