#pragma once

#include <knn/detail/query/distance_kernel.hpp>
#include <knn/detail/query/point_store.hpp>
#include <knn/detail/query/searcher.hpp>
#include <knn/detail/tree/layout.hpp>

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>

namespace starling::knn::detail {

/// Names a child of a node.
struct child_ref {
    std::uint32_t node = 0;
    std::uint32_t lane = 0;
};

/// The children of one node in the order of their boxes' exact distances, for searches that keys cannot prune. Its
/// calls are out of line, since they are rare and every collector shares them.
class exact_child_order {
public:
    template <key_kernel Kernel>
    [[gnu::noinline]] exact_child_order(const Kernel& kernel, const typename Kernel::scalar* boxes, mask open)
        : distances_(kernel.exact_box_distances(boxes)), open_(open) {}

    [[nodiscard]] mask within(double max_distance) const { return open_ & (distances_ <= exact_pack(max_distance)); }

    /// The lane of the nearest child that is left within `max_distance`, or `lanes` if there is none.
    [[gnu::noinline]] unsigned next(double max_distance) {
        open_ = within(max_distance);
        if (open_ == 0) return lanes;
        const unsigned lane = simd::lowest_lane(distances_, open_);
        open_ &= ~(1U << lane);
        return lane;
    }

private:
    using exact_pack = pack<double, lanes, true>;

    exact_pack distances_;
    mask open_;
};

/// The searches of a tree that is not empty.
template <real Scalar>
class tree_traversal {
public:
    explicit tree_traversal(const tree_layout<Scalar>& tree)
        : nodes_(tree.nodes.data()), boxes_(tree.boxes.data()), sizes_(tree.sizes.data()), root_(tree.root),
          bucket_size_(tree.bucket_size) {}

    [[nodiscard]] std::uint32_t root() const { return root_; }
    [[nodiscard]] std::uint32_t first(child_ref child) const { return nodes_[child.node].first[child.lane]; }
    [[nodiscard]] std::uint32_t count(child_ref child) const { return nodes_[child.node].count[child.lane]; }
    [[nodiscard]] bool is_leaf(child_ref child) const { return count(child) > 0; }

    template <key_kernel Kernel>
    [[nodiscard]] child_ref nearest_child(const Kernel& kernel, std::uint32_t node) const {
        return {node, nearest_lane(kernel.box_keys(boxes(kernel, node)), children(node))};
    }

    /// The end of the path from the root through the nearest boxes.
    template <key_kernel Kernel>
    [[nodiscard]] child_ref start_leaf(const Kernel& kernel) const {
        return leaf_under(kernel, nearest_child(kernel, root_));
    }

    /// The same from the nearest sibling of a leaf, or that leaf if it has none.
    template <key_kernel Kernel>
    [[nodiscard]] child_ref leaf_beside(const Kernel& kernel, child_ref leaf) const {
        const mask siblings = children(leaf.node) & ~(1U << leaf.lane);
        if (siblings == 0) return leaf;
        return leaf_under(kernel, {leaf.node, nearest_lane(kernel.box_keys(boxes(kernel, leaf.node)), siblings)});
    }

    /// Bottom-up branch and bound. Collects every leaf within the bound: first `start`, then its siblings, then those
    /// of its ancestors.
    template <collector Collector>
    void search(Collector& c, child_ref start) const {
        visit_leaf(c, start);
        for (child_ref done = start;; done = {nodes_[done.node].parent, nodes_[done.node].lane}) {
            const pack<Scalar> keys = c.kernel().box_keys(boxes(c.kernel(), done.node));
            const mask open = children(done.node) & ~(1U << done.lane) & (keys <= pack<Scalar>(c.bound().max_key));
            if (open != 0) visit_children(c, done.node, keys, open);
            if (done.node == root_) return;
        }
    }

    /// Top-down branch and bound.
    template <collector Collector>
    void search(Collector& c) const {
        visit_children(c, root_, c.kernel().box_keys(boxes(c.kernel(), root_)), children(root_));
    }

    /// Top-down range search, which offers each subtree within the bound whole before it enters it.
    template <subtree_collector Collector>
    void search(Collector& c) const {
        offer_children(c, root_);
    }

    /// The points under one child of a node.
    struct points_under {
        const tree_traversal* tree;
        child_ref top;

        [[nodiscard]] std::size_t size() const {
            return tree->is_leaf(top) ? tree->count(top) : tree->sizes_[tree->first(top)];
        }

        /// One of its slots. Of two subtrees that give the same, the larger holds the smaller.
        [[nodiscard]] std::size_t first_slot() const {
            child_ref child = top;
            while (!tree->is_leaf(child)) child = {tree->first(child), 0};
            return tree->first(child);
        }

        /// Calls `visit(first, count)` for the slots of each leaf.
        template <std::invocable<std::size_t, std::size_t> Visit>
        void for_each_leaf(const Visit& visit) const { // NOLINT(misc-no-recursion): no deeper than max_depth
            if (tree->is_leaf(top)) return visit(tree->first(top), tree->count(top));
            for (child_ref child{tree->first(top)}; child.lane < tree->nodes_[child.node].children; ++child.lane)
                points_under{tree, child}.for_each_leaf(visit);
        }
    };

    [[nodiscard]] points_under under(child_ref child) const { return {this, child}; }

    template <std::invocable<std::size_t, std::size_t> Visit>
    void for_each_leaf(const Visit& visit) const {
        for (child_ref child{root_}; child.lane < nodes_[root_].children; ++child.lane)
            under(child).for_each_leaf(visit);
    }

private:
    template <key_kernel Kernel>
    [[nodiscard]] child_ref leaf_under(const Kernel& kernel, child_ref child) const {
        while (!is_leaf(child)) child = nearest_child(kernel, first(child));
        return child;
    }

    [[nodiscard]] mask children(std::uint32_t node) const { return (1U << nodes_[node].children) - 1; }

    /// A query mostly lies in one of the boxes, which is quicker to find than a minimum.
    STARLING_INLINE static unsigned nearest_lane(const pack<Scalar>& keys, mask open) {
        const mask around = open & (keys <= pack<Scalar>(0));
        return around != 0 ? static_cast<unsigned>(std::countr_zero(around)) : simd::lowest_lane(keys, open);
    }

    template <key_kernel Kernel>
    [[nodiscard]] const Scalar* boxes(const Kernel& kernel, std::uint32_t node) const {
        return boxes_ + node * (2 * lanes * kernel.dimension());
    }

    template <collector Collector>
    STARLING_INLINE void visit_leaf(Collector& c, child_ref leaf) const {
        if (count(leaf) > bucket_size_) [[unlikely]]
            return c.collect_identical(first(leaf), count(leaf));
        c.collect(first(leaf), count(leaf));
    }

    // NOLINTBEGIN(misc-no-recursion): no deeper than max_depth

    /// Visits the `open` children, nearest first, as long as they are within the shrinking bound.
    template <collector Collector>
    void visit_children(Collector& c, std::uint32_t node, const pack<Scalar>& keys, mask open) const {
        while ((open &= keys <= pack<Scalar>(c.bound().max_key)) != 0) {
            const child_ref child{node, nearest_lane(keys, open)};
            if constexpr (requires { c.enters(boxes_); }) {
                open &= ~(1U << child.lane);
                if (!c.enters(boxes(c.kernel(), node) + child.lane)) continue;
            } else {
                if (c.bound().needs_exact) [[unlikely]]
                    return visit_children_exactly(c, node, open);
                open &= ~(1U << child.lane);
            }
            if (is_leaf(child)) {
                visit_leaf(c, child);
            } else {
                const std::uint32_t below = first(child);
                visit_children(c, below, c.kernel().box_keys(boxes(c.kernel(), below)), children(below));
            }
        }
    }

    template <collector Collector>
    [[gnu::noinline]] void visit_children_exactly(Collector& c, std::uint32_t node, mask open) const {
        exact_child_order order(c.kernel(), boxes(c.kernel(), node), open);
        for (child_ref child{node}; (child.lane = order.next(c.bound().max_distance)) < lanes;) {
            if (is_leaf(child)) {
                visit_leaf(c, child);
            } else {
                visit_children_exactly(c, first(child), children(first(child)));
            }
        }
    }

    template <subtree_collector Collector>
    void offer_children(Collector& c, std::uint32_t node) const {
        const Scalar* const faces = boxes(c.kernel(), node);
        const pack<Scalar> keys = c.kernel().box_keys(faces);
        mask open = children(node) & (keys <= pack<Scalar>(c.bound().max_key));
        if (c.bound().needs_exact) [[unlikely]]
            open = exact_child_order(c.kernel(), faces, open).within(c.bound().max_distance);
        if (open == 0) return;
        std::array<Scalar, lanes> near; // NOLINT(cppcoreguidelines-pro-type-member-init)
        std::array<Scalar, lanes> far;  // NOLINT(cppcoreguidelines-pro-type-member-init)
        keys.store(near.data());
        c.kernel().far_keys(faces).store(far.data());
        for (; open != 0; open &= open - 1) {
            const child_ref child{node, static_cast<std::uint32_t>(std::countr_zero(open))};
            if (c.take_whole(near[child.lane], far[child.lane], under(child))) continue;
            is_leaf(child) ? visit_leaf(c, child) : offer_children(c, first(child));
        }
    }

    // NOLINTEND(misc-no-recursion)

    const node* nodes_;
    const Scalar* boxes_;
    const std::uint32_t* sizes_;
    std::uint32_t root_;
    std::size_t bucket_size_;
};

} // namespace starling::knn::detail
