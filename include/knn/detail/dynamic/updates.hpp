#pragma once

#include <knn/detail/dynamic/mutable_tree.hpp>
#include <knn/detail/dynamic/point_list.hpp>
#include <knn/detail/query/call_context.hpp>
#include <knn/detail/query/distance_kernel.hpp>
#include <knn/detail/query/searcher.hpp>
#include <knn/detail/tree/traversal.hpp>
#include <knn/metrics/euclidean.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

// Insertion and removal of many points, with the partial rebuilding of a scapegoat tree.
namespace starling::knn::detail {

/// A child's node and lane above a 32-bit number, so that sorting groups the numbers by child.
constexpr std::uint64_t by_child(child_ref child, std::uint32_t number) {
    return (std::uint64_t{child.node} * lanes + child.lane) << 32U | number;
}

/// Calls `visit(child, numbers)` for each child among such entries, as long as it returns true.
template <std::predicate<child_ref, std::span<const std::uint32_t>> Visit>
bool for_each_child(std::vector<std::uint64_t>& entries, const Visit& visit) {
    std::ranges::sort(entries);
    std::vector<std::uint32_t> numbers(entries.size());
    for (std::size_t begin = 0, end = 0; begin < entries.size(); begin = end) {
        const auto child = static_cast<std::uint32_t>(entries[begin] >> 32U);
        for (; end < entries.size() && entries[end] >> 32U == child; ++end)
            numbers[end] = static_cast<std::uint32_t>(entries[end]);
        if (!visit({child / std::uint32_t{lanes}, child % std::uint32_t{lanes}},
                   std::span(numbers).subspan(begin, end - begin)))
            return false;
    }
    return true;
}

/// Passes over rows that the tree does not hold. If it throws, it has removed none.
template <real Scalar>
void remove_rows(mutable_tree<Scalar>& tree, std::span<const std::uint32_t> rows) {
    std::vector<std::uint64_t> entries;
    entries.reserve(rows.size());
    for (const std::uint32_t row : rows) {
        if (tree.holds(row)) entries.push_back(by_child(tree.leaf_of(row), row));
    }
    std::size_t done = 0;
    for_each_child(entries, [&](child_ref /*may have moved*/, std::span<const std::uint32_t> some) {
        done += some.size();
        if (done + 4 < entries.size()) {
            const child_ref soon = tree.leaf_of(static_cast<std::uint32_t>(entries[done + 4]));
            tree.prefetch_rows(soon);
            tree.prefetch_end(soon);
        }
        tree.remove(some);
        return true;
    });
}

/// Adds each point to its nearest leaf, and rebuilds the leaves that overflow, or the scapegoats above them. `view` is
/// the tree's layout. If it runs out of room it returns false, and then, or if it throws, it may have added only some.
template <int Dim, real Scalar>
bool add_points(mutable_tree<Scalar>& tree, const tree_layout<Scalar>& view, const query_batch<Scalar>& added,
                std::uint32_t first_row, const call_context& context) {
    const tree_traversal<Scalar> paths(view);
    const std::size_t dimension = added.points.dimension;
    const euclidean metric;
    distance_kernel<Scalar, Dim, euclidean> kernel(view.store, metric);
    constexpr std::size_t together = 8; // their leaves are fetched at once
    scratch<Scalar, 256> copies;
    copies.reserve(together * dimension);
    const auto copy_of = [&](std::size_t i, std::size_t place) {
        for (std::size_t axis = 0; axis < dimension; ++axis) copies[place * dimension + axis] = added.points(i, axis);
        return &copies[place * dimension];
    };
    std::vector<std::pair<child_ref, std::uint32_t>> overflow;
    for (std::size_t first = 0; first < added.points.size; first += together) {
        const std::size_t size = std::min(together, added.points.size - first);
        std::array<child_ref, together> leaves;
        for (std::size_t j = 0; j < size; ++j) copy_of(first + j, j);
        for (std::size_t j = 0; j < size; ++j) {
            kernel.set_query(&copies[j * dimension]);
            child_ref& leaf = leaves[j] = paths.start_leaf(kernel);
            // A pile of copies would be costly to rebuild.
            if (paths.count(leaf) > view.bucket_size && tree.is_closed_to(leaf, kernel.query()))
                leaf = paths.leaf_beside(kernel, leaf);
            tree.prefetch_end(leaf);
        }
        for (std::size_t j = 0; j < size; ++j) {
            tree.count_insertion(leaves[j]);
            if (!tree.append(leaves[j], &copies[j * dimension], first_row + added.row(first + j)))
                overflow.emplace_back(leaves[j], static_cast<std::uint32_t>(first + j));
        }
    }
    std::vector<std::uint64_t> entries;
    entries.reserve(overflow.size());
    for (const auto& [leaf, number] : overflow) entries.push_back(by_child(tree.scapegoat(leaf), number));
    return for_each_child(entries, [&](child_ref child, std::span<const std::uint32_t> numbers) {
        const auto old = paths.under(child);
        // Such a pile is left as it is if it has no sibling, and these are all other points.
        const bool goes_beside =
            view.nodes[child.node].children == 1 && paths.count(child) > view.bucket_size &&
            std::ranges::all_of(numbers, [&](std::uint32_t i) { return tree.is_closed_to(child, copy_of(i, 0)); });
        point_list<Scalar> all((goes_beside ? 0 : old.size()) + numbers.size(), dimension);
        const point_view<Scalar> slots = view.store.slots();
        const auto add_leaf = [&](std::size_t first, std::size_t count) {
            for (std::size_t slot = first; slot < first + count; ++slot) all.add(slots, slot, view.store.rows[slot]);
        };
        if (!goes_beside) old.for_each_leaf(add_leaf);
        for (const std::uint32_t i : numbers) all.add(added.points, i, first_row + added.row(i));
        const tree_layout<Scalar> built = all.tree(mutable_tree<Scalar>::built_bucket_size, context);
        return goes_beside ? tree.add_child(child.node, built) : tree.replace(child, built, numbers.size());
    });
}

} // namespace starling::knn::detail
