#pragma once

#include <knn/detail/query/distance_kernel.hpp>
#include <knn/detail/query/point_store.hpp>
#include <knn/detail/query/searcher.hpp>
#include <knn/detail/tree/layout.hpp>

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

    /// The lane of the nearest child that is left within `max_distance`, or `lanes` if there is none.
    [[gnu::noinline]] unsigned next(double max_distance) {
        open_ &= distances_ <= exact_pack(max_distance);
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

/// Bottom-up branch-and-bound search of a tree that is not empty.
template <key_kernel Kernel>
class tree_traversal {
    using scalar = typename Kernel::scalar;

public:
    explicit tree_traversal(const tree_layout<scalar>& tree)
        : nodes_(tree.nodes.data()), boxes_(tree.boxes.data()), root_(static_cast<std::uint32_t>(tree.root())),
          bucket_size_(tree.bucket_size) {}

    [[nodiscard]] std::uint32_t root() const { return root_; }
    [[nodiscard]] std::uint32_t first(child_ref child) const { return nodes_[child.node].first[child.lane]; }
    [[nodiscard]] std::uint32_t count(child_ref child) const { return nodes_[child.node].count[child.lane]; }
    [[nodiscard]] bool is_leaf(child_ref child) const { return count(child) > 0; }

    [[nodiscard]] child_ref nearest_child(const Kernel& kernel, std::uint32_t node) const {
        return {node, simd::lowest_lane(kernel.box_keys(boxes(kernel, node)), children(node))};
    }

    /// The end of the path from the root through the nearest boxes.
    [[nodiscard]] child_ref start_leaf(const Kernel& kernel) const {
        child_ref child = nearest_child(kernel, root_);
        while (!is_leaf(child)) child = nearest_child(kernel, first(child));
        return child;
    }

    /// Collects every leaf within the bound: first `start`, then its siblings, then those of its ancestors.
    template <collector Collector>
    void search(Collector& c, child_ref start) const {
        visit_leaf(c, start);
        for (child_ref done = start;; done = {nodes_[done.node].parent, nodes_[done.node].lane}) {
            const pack<scalar> keys = c.kernel().box_keys(boxes(c.kernel(), done.node));
            const mask open = children(done.node) & ~(1U << done.lane) & (keys <= pack<scalar>(c.bound().max_key));
            if (open != 0) visit_children(c, done.node, keys, open);
            if (done.node == root_) return;
        }
    }

private:
    [[nodiscard]] mask children(std::uint32_t node) const { return (1U << nodes_[node].children) - 1; }

    [[nodiscard]] const scalar* boxes(const Kernel& kernel, std::uint32_t node) const {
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
    void visit_children(Collector& c, std::uint32_t node, const pack<scalar>& keys, mask open) const {
        while ((open &= keys <= pack<scalar>(c.bound().max_key)) != 0) {
            if (c.bound().needs_exact) [[unlikely]]
                return visit_children_exactly(c, node, open);
            const child_ref child{node, simd::lowest_lane(keys, open)};
            open &= ~(1U << child.lane);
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

    // NOLINTEND(misc-no-recursion)

    const node* nodes_;
    const scalar* boxes_;
    std::uint32_t root_;
    std::size_t bucket_size_;
};

} // namespace starling::knn::detail
