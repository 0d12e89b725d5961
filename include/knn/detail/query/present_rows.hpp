#pragma once

#include <knn/detail/query/point_store.hpp>
#include <starling/support/memory.hpp>

#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>

namespace starling::knn::detail {

/// Whether some coordinate of a point is NaN or infinite.
template <std::invocable<std::size_t> Coordinate>
bool is_missing(std::size_t dimension, const Coordinate& coordinate) {
    for (std::size_t axis = 0; axis < dimension; ++axis) {
        if (!std::isfinite(coordinate(axis))) return true;
    }
    return false;
}

/// The rows of a matrix that have data, and where each came from. They are copied only if others are missing, so a
/// searcher never meets a missing row.
template <real Scalar>
class present_rows {
public:
    /// `missing` is the exact number of rows without data.
    present_rows(const point_view<Scalar>& all, std::size_t missing) : view_(all), missing_(missing) {
        if (missing > 0) copy_rows_with_data(all);
    }

    [[nodiscard]] const point_view<Scalar>& view() const { return view_; }
    [[nodiscard]] std::size_t missing() const { return missing_; }

    /// The row in the matrix of each row of `view()`. Null if none is missing.
    [[nodiscard]] const std::uint32_t* origins() const { return missing_ > 0 ? origins_.data() : nullptr; }

    /// Gives the points of a store that was built from `view()` their rows in the matrix. Their order stays.
    void renumber(point_store<Scalar>& store) const {
        if (missing_ == 0) return;
        renumber_rows(store, origins_.data());
        store.missing = missing_;
    }

private:
    [[gnu::noinline]] void copy_rows_with_data(const point_view<Scalar>& all) {
        const std::size_t size = all.size - missing_;
        const std::size_t dimension = all.dimension;
        require_memory(static_cast<double>(size * (dimension * sizeof(Scalar) + sizeof(std::uint32_t))),
                       "knn: a copy of the rows with data");
        copy_ = shared_array<Scalar>(size * dimension);
        origins_ = shared_array<std::uint32_t>(size);
        for (std::size_t row = 0, kept = 0; kept < size; ++row) {
            if (is_missing(dimension, [&](std::size_t axis) { return all(row, axis); })) continue;
            for (std::size_t axis = 0; axis < dimension; ++axis) copy_[kept * dimension + axis] = all(row, axis);
            origins_[kept++] = static_cast<std::uint32_t>(row);
        }
        view_ = {copy_.data(), size, dimension, static_cast<std::ptrdiff_t>(dimension), 1};
    }

    point_view<Scalar> view_;
    std::size_t missing_;
    shared_array<Scalar> copy_;
    shared_array<std::uint32_t> origins_;
};

} // namespace starling::knn::detail
