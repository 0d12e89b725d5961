#pragma once

#include <knn/detail/query/call_context.hpp>
#include <knn/detail/query/searcher.hpp>
#include <knn/detail/tree/build.hpp>
#include <knn/detail/tree/layout.hpp>
#include <knn/detail/tree/sample.hpp>
#include <knn/detail/tree/split_buffer.hpp>
#include <knn/detail/tree/split_rule.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

// Divides a batch into groups of queries that lie close together, so that each finds in the cache what the one before
// it used, and so that they can form packets.
namespace starling::knn::detail {

inline constexpr std::size_t max_group_size = 256;

template <real Scalar>
struct grouped_queries {
    query_batch<Scalar> queries;
    std::vector<point_range> groups;
    point_store<Scalar> copy = {}; ///< what `queries` views, if they had to be sorted

    void add_groups(std::size_t first, std::size_t count, std::size_t most) {
        for (std::size_t i = 0; i < count; i += most) groups.push_back({first + i, std::min(most, count - i)});
    }

    /// Small leaves that lie side by side share a group.
    void add_leaves(const tree_layout<Scalar>& tree, std::uint32_t from) { // NOLINT(misc-no-recursion): up to max_depth
        const node& n = tree.nodes[from];
        for (std::size_t lane = 0; lane < n.children; ++lane) {
            const std::size_t count = n.count[lane];
            if (count == 0) {
                add_leaves(tree, n.first[lane]);
            } else if (!groups.empty() && groups.back().begin + groups.back().size == n.first[lane] &&
                       groups.back().size + count <= max_group_size / 4) {
                groups.back().size += count;
            } else {
                add_groups(n.first[lane], count, max_group_size);
            }
        }
    }
};

/// Whether runs of consecutive points are about as compact as leaves would be: the cubes around most of a few runs must
/// hold few other points of a sample.
template <real Scalar>
bool is_in_spatial_order(const point_view<Scalar>& points, std::size_t run) {
    constexpr std::size_t runs = 8;
    constexpr std::size_t most_axes = 8;
    const std::size_t axes = std::min(points.dimension, most_axes);
    const std::size_t samples = std::clamp<std::size_t>(points.size / 64, 32, 4096);
    const std::size_t allowed = std::min(1 + 4 * run * samples / points.size, samples / 2);
    std::size_t loose = 0;
    for (std::size_t r = 0; r < runs && loose < runs / 2; ++r) {
        const std::size_t first = sample_row(samples + r, points.size / run) * run;
        std::array<Scalar, most_axes> centre{};
        Scalar reach = 0;
        for (std::size_t axis = 0; axis < axes; ++axis) {
            Scalar low = points(first + run - 1, axis);
            Scalar high = low;
            for (std::size_t i = first; i < first + run; i += 3) {
                low = std::min(low, points(i, axis));
                high = std::max(high, points(i, axis));
            }
            centre[axis] = low / 2 + high / 2;
            reach = std::max(reach, high / 2 - low / 2);
        }
        std::size_t inside = 0;
        for (std::size_t i = 0; i < samples && inside <= allowed; ++i) {
            const std::size_t row = sample_row(i, points.size);
            Scalar gap = 0;
            for (std::size_t axis = 0; axis < axes; ++axis)
                gap = std::max(gap, std::abs(points(row, axis) - centre[axis]));
            inside += gap <= reach ? 1U : 0U;
        }
        loose += inside > allowed ? 1U : 0U;
    }
    return loose < runs / 2;
}

/// Whether a batch is the matrix that a fixed tree was built from, row for row.
template <real Scalar>
bool equals_stored_points(const point_store<Scalar>& store, const query_batch<Scalar>& queries) {
    if (queries.rows != nullptr || queries.points.size != store.size || store.missing > 0 || store.ids.size() > 0)
        return false;
    const point_view<Scalar> slots = store.slots();
    for (std::size_t slot = 0; slot < slots.size; ++slot) {
        const std::uint32_t row = store.rows[slot];
        if (row == no_row) continue;
        for (std::size_t axis = 0; axis < slots.dimension; ++axis) {
            if (row >= store.size || slots(slot, axis) != queries.points(row, axis)) return false;
        }
    }
    return true;
}

/// The groups are the leaves of a tree: of `searched`, if the queries are its points, or else of one that is built for
/// them. Queries that come in order stay in it.
template <real Scalar>
grouped_queries<Scalar> group_queries(const tree_layout<Scalar>& searched, const query_batch<Scalar>& queries,
                                      const call_context& context) {
    grouped_queries<Scalar> grouped{queries, {}};
    const std::size_t size = queries.points.size;
    const std::size_t most = size < 256 * context.threads() && context.threads() > 1 ? 32 : 128;
    if (equals_stored_points(searched.store, queries))
        grouped.queries = {searched.store.slots(), searched.store.rows.data()};
    if (grouped.queries.points.data == searched.store.coordinates.data()) {
        grouped.add_leaves(searched, searched.root);
    } else if (size <= most || is_in_spatial_order(queries.points, most)) {
        grouped.add_groups(0, size, most);
    } else {
        require_memory(static_cast<double>(size) * static_cast<double>(queries.points.dimension * sizeof(Scalar) + 4),
                       context.call(), ": a sorted copy of ", size, " queries");
        const tree_layout<Scalar> tree =
            build_tree<Scalar>(queries.points, static_cast<int>(most * 2), split_policies<Scalar>{}, context);
        grouped.copy = tree.store;
        if (queries.rows != nullptr) renumber_rows(grouped.copy, queries.rows);
        grouped.queries = {grouped.copy.slots(), grouped.copy.rows.data()};
        grouped.add_leaves(tree, tree.root);
    }
    return grouped;
}

} // namespace starling::knn::detail
