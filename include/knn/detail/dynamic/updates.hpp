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

/// Adds points to a mutable_tree. Each goes to its nearest leaf, and then the leaves that overflow are rebuilt, or the
/// scapegoats above them.
template <real Scalar, int Dim>
class insertion {
public:
    /// `view` is the tree's layout. The rows of `added` count from `first_row`.
    insertion(mutable_tree<Scalar>& tree, const tree_layout<Scalar>& view, const query_batch<Scalar>& added,
              std::uint32_t first_row)
        : tree_(&tree), view_(&view), paths_(view), added_(added), first_row_(first_row) {
        copies_.reserve(together * added.points.dimension);
    }

    /// If it runs out of room it returns false, and then, or if it throws, it may have added only some.
    bool run(const call_context& context) {
        for (std::size_t first = 0; first < added_.points.size; first += together)
            append(first, std::min(together, added_.points.size - first));
        std::vector<std::uint64_t> entries;
        entries.reserve(overflow_.size());
        for (const auto& [leaf, number] : overflow_) entries.push_back(by_child(tree_->scapegoat(leaf), number));
        return for_each_child(entries, [&](child_ref child, std::span<const std::uint32_t> numbers) {
            return rebuild(child, numbers, context);
        });
    }

private:
    static constexpr std::size_t together = 8; ///< the points whose leaves are fetched at once

    /// Point i, side by side in one of the places of `copies_`.
    const Scalar* copy_of(std::size_t i, std::size_t place) {
        const std::size_t dimension = added_.points.dimension;
        for (std::size_t axis = 0; axis < dimension; ++axis) copies_[place * dimension + axis] = added_.points(i, axis);
        return &copies_[place * dimension];
    }

    void append(std::size_t first, std::size_t size) {
        const euclidean metric;
        distance_kernel<Scalar, Dim, euclidean> kernel(view_->store, metric);
        std::array<const Scalar*, together> points{};
        std::array<child_ref, together> leaves;
        for (std::size_t j = 0; j < size; ++j) points[j] = copy_of(first + j, j);
        for (std::size_t j = 0; j < size; ++j) {
            kernel.set_query(points[j]);
            leaves[j] = paths_.start_leaf(kernel);
            if (holds_identical_points(leaves[j]) && tree_->is_closed_to(leaves[j], points[j]))
                leaves[j] = paths_.leaf_beside(kernel, leaves[j]);
            tree_->prefetch_end(leaves[j]);
        }
        for (std::size_t j = 0; j < size; ++j) {
            tree_->count_insertion(leaves[j]);
            if (!tree_->append(leaves[j], points[j], first_row_ + added_.row(first + j)))
                overflow_.emplace_back(leaves[j], static_cast<std::uint32_t>(first + j));
        }
    }

    /// Whether a child is a leaf of so many copies that other points should not make it be rebuilt.
    [[nodiscard]] bool holds_identical_points(child_ref child) const {
        return paths_.count(child) > view_->bucket_size;
    }

    bool rebuild(child_ref child, std::span<const std::uint32_t> numbers, const call_context& context) {
        const auto is_another = [&](std::uint32_t i) { return tree_->is_closed_to(child, copy_of(i, 0)); };
        const bool go_beside = holds_identical_points(child) && view_->nodes[child.node].children == 1 &&
                               std::ranges::all_of(numbers, is_another);
        const auto old = paths_.under(child);
        point_list<Scalar> all((go_beside ? 0 : old.size()) + numbers.size(), added_.points.dimension);
        const point_view<Scalar> slots = view_->store.slots();
        const auto add_leaf = [&](std::size_t first, std::size_t count) {
            for (std::size_t slot = first; slot < first + count; ++slot) all.add(slots, slot, view_->store.rows[slot]);
        };
        if (!go_beside) old.for_each_leaf(add_leaf);
        for (const std::uint32_t i : numbers) all.add(added_.points, i, first_row_ + added_.row(i));
        const tree_layout<Scalar> built = all.tree(mutable_tree<Scalar>::built_bucket_size, context);
        return go_beside ? tree_->add_child(child.node, built) : tree_->replace(child, built, numbers.size());
    }

    mutable_tree<Scalar>* tree_;
    const tree_layout<Scalar>* view_;
    tree_traversal<Scalar> paths_;
    query_batch<Scalar> added_;
    std::uint32_t first_row_;
    std::vector<std::pair<child_ref, std::uint32_t>> overflow_; ///< the points that found no room, with their leaves
    scratch<Scalar, 256> copies_;
};

} // namespace starling::knn::detail
