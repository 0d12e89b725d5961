#pragma once

#include <knn/detail/query/embedding.hpp>
#include <knn/detail/query/points.hpp>
#include <starling/support/memory.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>

namespace starling::knn::detail {

/// Where a slot's first coordinate lies in a point_store. Each further one lies `lanes` numbers on.
constexpr std::size_t offset_of(std::size_t slot, std::size_t dimension) {
    return slot + slot / lanes * lanes * (dimension - 1);
}

/// The row of a slot that holds no point. Its coordinates are 0.
inline constexpr std::uint32_t no_row = 0xffff'ffff;

/// An index's own copy of its points, each in a *slot*. The layout is an array of structures of arrays: a *block*
/// of 16 slots holds one pack for each axis.
template <real Scalar>
struct point_store {
    std::size_t size = 0;
    std::size_t dimension = 0;
    shared_array<const Scalar> coordinates = {};
    shared_array<const std::uint32_t> rows = {}; ///< for each slot, the row that its point came from
    bounds box = bounds();
    std::size_t missing = 0;                   ///< rows without data, which have no slot
    bool skip_missing = false;                 ///< queries may lack data too
    embedding embedded = embedding::none;      ///< what was done to the points, and must be to queries
    shared_array<const Eigen::Index> ids = {}; ///< if any, they rise, and answers give them in the place of rows
    Eigen::Index next_id = 0;                  ///< above every id that there has been

    /// Of the matrix that it was made from, and so of queries.
    [[nodiscard]] std::size_t columns() const { return given_columns(embedded, dimension); }

    /// The rows of the matrix that it was made from.
    [[nodiscard]] Eigen::Index all_rows() const { return static_cast<Eigen::Index>(size + missing); }

    /// What an answer calls the point of a row.
    [[nodiscard]] Eigen::Index index_of(std::size_t row) const {
        return ids.size() == 0 ? static_cast<Eigen::Index>(row) : ids[row];
    }

    /// The indices in answers are below this.
    [[nodiscard]] Eigen::Index indices() const { return std::max(next_id, all_rows()); }

    [[nodiscard]] point_view<Scalar> slots() const {
        return {coordinates.data(), rows.size(), dimension, 1, lanes, static_cast<std::ptrdiff_t>(lanes * dimension)};
    }
};

/// Replaces each row r of a store by `rows[r]`.
template <real Scalar>
void renumber_rows(point_store<Scalar>& store, const std::uint32_t* rows) {
    const shared_array<std::uint32_t> renumbered(store.rows.size());
    for (std::size_t slot = 0; slot < renumbered.size(); ++slot)
        renumbered[slot] = store.rows[slot] == no_row ? no_row : rows[store.rows[slot]];
    store.rows = renumbered.frozen();
}

/// A point_store's arrays while they are being filled.
template <real Scalar>
struct store_builder {
    std::size_t dimension;
    shared_array<Scalar> coordinates;
    shared_array<std::uint32_t> rows;

    store_builder(std::size_t slots, std::size_t axes) : dimension(axes), coordinates(slots * axes), rows(slots) {}

    void put(std::size_t slot, const point_view<Scalar>& points, std::size_t row) const {
        Scalar* const to = coordinates.data() + offset_of(slot, dimension);
        const Scalar* const from = points.row(row);
        for (std::size_t axis = 0; axis < dimension; ++axis)
            to[axis * lanes] = from[static_cast<std::ptrdiff_t>(axis) * points.axis_step];
        rows[slot] = static_cast<std::uint32_t>(row);
    }

    void leave_empty(std::size_t begin, std::size_t end) const {
        for (std::size_t slot = begin; slot < end; ++slot) {
            for (std::size_t axis = 0; axis < dimension; ++axis)
                coordinates[offset_of(slot, dimension) + axis * lanes] = 0;
            rows[slot] = no_row;
        }
    }
};

/// Calls `visit(slot, chosen)` for each block that holds some of `count` slots from `first`: with the block's first
/// slot, and the lanes that are among them.
template <std::invocable<std::size_t, mask> Visit>
STARLING_INLINE void for_each_block(std::size_t first, std::size_t count, const Visit& visit) {
    const std::size_t end = first + count;
    mask chosen = simd::all_lanes << first % lanes;
    for (std::size_t slot = first / lanes * lanes; slot < end; slot += lanes, chosen = simd::all_lanes) {
        visit(slot, chosen & simd::first_lanes(end - slot));
    }
}

} // namespace starling::knn::detail
