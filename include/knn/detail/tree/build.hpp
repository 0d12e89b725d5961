#pragma once

#include <knn/detail/points.hpp>
#include <knn/detail/tree/hierarchy.hpp>
#include <knn/detail/tree/layout.hpp>
#include <knn/detail/tree/regions.hpp>
#include <knn/detail/tree/split_rule.hpp>
#include <knn/detail/tree/workbench.hpp>
#include <knn/splits/largest_range.hpp>
#include <knn/splits/sampled_median.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <functional>
#include <numeric>
#include <vector>

namespace starling::knn::detail {

/// Splits one region after another down to its leaves, in place.
template <real Scalar, splitting<Scalar> Rule>
class region_builder {
public:
    region_builder(const store_draft<Scalar>& store, std::size_t bucket_size, const Rule& rule)
        : store_(&store), bucket_size_(bucket_size), rule_(&rule), bench_(store.dimension) {}

    void build(run region, hierarchy<Scalar>& tree) {
        if (region.size > 0) grow(tree, bench_.load(*store_, region.begin, region.size), region.begin, 0);
    }

private:
    /// Pushes the group for a run, whose points go to the slots from `first`.
    // NOLINTNEXTLINE(misc-no-recursion): `split` bounds the depth
    std::size_t grow(hierarchy<Scalar>& tree, run r, std::size_t first, std::size_t depth) {
        const cell<Scalar> c = bench_.measure(r);
        if (r.size <= bucket_size_ || is_one_point(c)) {
            bench_.unload(r, *store_, first);
            return tree.push_leaf(first, r.size, c.lower.data());
        }
        const halves h = split(r, c, depth);
        const std::size_t under = grow(tree, h.smaller, first + (h.smaller_is_lower ? 0 : h.larger.size), depth + 1);
        const std::size_t top = grow(tree, h.larger, first + (h.smaller_is_lower ? h.smaller.size : 0), depth + 1);
        return tree.join(under, top);
    }

    /// Where the policies peel off only a few points at a time, medians take over, and at last plain halves.
    halves split(run r, const cell<Scalar>& c, std::size_t depth) {
        static_assert(10 + 80 + 32 < max_depth);
        if (depth >= 80) return bench_.halve(r);
        const plane<Scalar> cut = depth < 48 ? (*rule_)(c) : split_rule<Scalar, largest_range, sampled_median>{}(c);
        return bench_.split(r, cut.axis, cut.value);
    }

    const store_draft<Scalar>* store_;
    std::size_t bucket_size_;
    const Rule* rule_;
    workbench<Scalar> bench_;
};

/// Joins the regions' trees as the planes between the regions divide them.
template <real Scalar>
hierarchy<Scalar> join_regions(const std::vector<hierarchy<Scalar>>& parts, std::size_t dimension) {
    hierarchy<Scalar> whole(dimension);
    std::vector<std::size_t> groups;
    std::size_t nodes = 2 * parts.size(); // a join adds up to two
    for (const auto& part : parts) nodes += part.nodes.size();
    whole.nodes.reserve(nodes);
    whole.boxes.reserve(nodes * 2 * dimension * lanes);
    for (std::size_t r = 0; r < parts.size(); ++r) {
        std::size_t top = whole.push(parts[r]);
        for (int joins = std::countr_one(r); joins > 0; --joins, groups.pop_back())
            top = whole.join(groups.back(), top);
        groups.push_back(top);
    }
    whole.close_root();
    return whole;
}

template <std::copyable T>
shared_array<const T> aligned_copy(const std::vector<T>& values) {
    const shared_array<T> copy(values.size());
    std::ranges::copy(values, copy.data());
    return copy.frozen();
}

template <real Scalar, splitting<Scalar> Rule>
tree_layout<Scalar> build_tree(const point_view<Scalar>& points, std::size_t bucket_size, const Rule& rule,
                               int threads) {
    const sorted_points<Scalar> sorted = sort_by_region(points, regions<Scalar>(points, bucket_size, rule), threads);

    std::vector<std::size_t> largest_first(sorted.regions.size());
    std::iota(largest_first.begin(), largest_first.end(), 0);
    std::ranges::sort(largest_first, std::greater{}, [&](std::size_t r) { return sorted.regions[r].size; });
    std::vector<hierarchy<Scalar>> parts(sorted.regions.size(), hierarchy<Scalar>(points.dimension));
    share_pieces(parts.size(), 1, threads, [&](piece_queue& queue) {
        region_builder<Scalar, Rule> builder(sorted.store, bucket_size, rule);
        for (piece p; queue.take(p);)
            builder.build(sorted.regions[largest_first[p.begin]], parts[largest_first[p.begin]]);
    });

    const hierarchy<Scalar> whole = join_regions(parts, points.dimension);
    tree_layout<Scalar> tree{
        {points.size, points.dimension, sorted.store.coordinates.frozen(), sorted.store.rows.frozen(), bounds()},
        bucket_size,
        aligned_copy(whole.nodes),
        aligned_copy(whole.boxes)};
    tree.find_bounds();
    return tree;
}

} // namespace starling::knn::detail
