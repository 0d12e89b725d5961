#pragma once

#include <knn/detail/query/call_context.hpp>
#include <knn/detail/query/point_store.hpp>
#include <knn/detail/tree/layout.hpp>
#include <knn/detail/tree/node_builder.hpp>
#include <knn/detail/tree/split_buffer.hpp>
#include <knn/detail/tree/split_rule.hpp>
#include <knn/detail/tree/top_levels.hpp>
#include <starling/detail/compiled.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <string_view>
#include <vector>

namespace starling::knn::detail {

/// Splits one region after another down to its leaves, in place.
template <real Scalar>
class region_builder {
public:
    region_builder(const store_builder<Scalar>& store, std::size_t bucket_size, split_rule<Scalar> rule,
                   const call_context& context)
        : store_(&store), bucket_size_(bucket_size), rule_(rule), context_(&context), buffer_(store.dimension) {}

    void build(point_range region, node_builder<Scalar>& tree) {
        tree = node_builder<Scalar>(store_->dimension);
        if (region.size > 0) build_subtree(tree, buffer_.load(*store_, region.begin, region.size), region.begin, 0);
    }

private:
    /// Pushes the group for a range, whose points go to the slots from `first`.
    // NOLINTNEXTLINE(misc-no-recursion): `split` bounds the depth
    std::size_t build_subtree(node_builder<Scalar>& tree, point_range r, std::size_t first, std::size_t depth) {
        const cell<Scalar> c = buffer_.cell_of(r);
        if (r.size <= bucket_size_ || is_one_point(c)) {
            buffer_.unload(r, *store_, first);
            return tree.push_leaf(first, r.size, c.lower.data());
        }
        const split_sides h = split(r, c, depth);
        const std::size_t under =
            build_subtree(tree, h.smaller, first + (h.smaller_is_lower ? 0 : h.larger.size), depth + 1);
        const std::size_t top =
            build_subtree(tree, h.larger, first + (h.smaller_is_lower ? h.smaller.size : 0), depth + 1);
        return tree.join(under, top);
    }

    /// Bounds the depth as introsort does: from level 48 medians replace the policies, and from level 80 halving by
    /// row.
    split_sides split(point_range r, const cell<Scalar>& c, std::size_t depth) {
        static_assert(max_top_levels + 80 + 32 < max_depth);
        context_->throw_if_stopped();
        if (depth >= 80) return buffer_.halve(r);
        const plane<Scalar> cut = depth < 48 ? rule_(c) : split_policies<Scalar>{}(c);
        return buffer_.split(r, cut.axis, cut.value);
    }

    const store_builder<Scalar>* store_;
    std::size_t bucket_size_;
    split_rule<Scalar> rule_;
    const call_context* context_;
    split_buffer<Scalar> buffer_;
};

/// Joins the regions' trees as the planes between the regions divide them.
template <real Scalar>
node_builder<Scalar> join_regions(const std::vector<node_builder<Scalar>>& parts, std::size_t dimension) {
    node_builder<Scalar> whole(dimension);
    std::array<std::size_t, max_top_levels + 1> groups{}; // a stack of those that wait for their sibling
    std::size_t waiting = 0;
    std::size_t nodes = 2 * parts.size(); // a join adds up to two
    for (const auto& part : parts) nodes += part.nodes.size();
    whole.nodes.reserve(nodes);
    whole.boxes.reserve(nodes * 2 * dimension * lanes);
    for (std::size_t r = 0; r < parts.size(); ++r) {
        std::size_t top = whole.push(parts[r]);
        for (int joins = std::countr_one(r); joins > 0; --joins) top = whole.join(groups[--waiting], top);
        groups[waiting++] = top;
    }
    whole.close_root();
    return whole;
}

template <std::copyable T>
shared_array<const T> aligned_copy(const std::vector<T>& values) {
    const shared_array<T> copy(values.size());
    std::copy_n(values.data(), values.size(), copy.data());
    return copy.frozen();
}

/// The regions' numbers by falling size, by insertion sort. In that order, the threads end at nearly the same time.
inline std::vector<std::size_t> largest_first(const std::vector<point_range>& regions) {
    std::vector<std::size_t> order(regions.size());
    for (std::size_t r = 0; r < regions.size(); ++r) {
        std::size_t at = r;
        for (; at > 0 && regions[order[at - 1]].size < regions[r].size; --at) order[at] = order[at - 1];
        order[at] = r;
    }
    return order;
}

inline void require_bucket_size(std::string_view call, int bucket_size) {
    require_between(call, "bucket_size", bucket_size, 0, 65'536);
}

/// Chooses the top levels from a sample, sorts the points into their regions, and builds each region's subtree on one
/// thread. A bucket size of 0 is chosen by the dimension.
template <real Scalar>
tree_layout<Scalar> build_tree(const point_view<Scalar>& points, int bucket_setting, split_rule<Scalar> rule,
                               const call_context& context) {
    require_bucket_size(context.call(), bucket_setting);
    const int by_dimension = points.dimension <= 4 ? 144 : 192;
    const auto bucket_size = static_cast<std::size_t>(bucket_setting > 0 ? bucket_setting : by_dimension);
    const sorted_points<Scalar> sorted = sort_by_region(points, top_levels<Scalar>(points, bucket_size, rule), context);

    const std::vector<std::size_t> order = largest_first(sorted.regions);
    std::vector<node_builder<Scalar>> parts(order.size());
    context.share_pieces(parts.size(), 1, [&](piece_queue& queue) {
        region_builder<Scalar> builder(sorted.store, bucket_size, rule, context);
        for (piece p; queue.take(p);) builder.build(sorted.regions[order[p.begin]], parts[order[p.begin]]);
    });

    const node_builder<Scalar> whole = join_regions(parts, points.dimension);
    tree_layout<Scalar> tree{
        {points.size, points.dimension, sorted.store.coordinates.frozen(), sorted.store.rows.frozen(), bounds()},
        bucket_size,
        aligned_copy(whole.nodes),
        aligned_copy(whole.boxes)};
    tree.summarize();
    return tree;
}

#ifdef STARLING_COMPILED
extern template tree_layout<float> build_tree(const point_view<float>&, int, split_rule<float>, const call_context&);
extern template tree_layout<double> build_tree(const point_view<double>&, int, split_rule<double>, const call_context&);
#endif

} // namespace starling::knn::detail
