#pragma once

#include <knn/detail/collector.hpp>
#include <knn/detail/points.hpp>
#include <knn/detail/tree/layout.hpp>

#include <cstddef>
#include <cstdint>

namespace starling::knn::detail {

/// A child of a node.
struct branch {
    std::uint32_t node = 0;
    std::uint32_t lane = 0;
};

/// Finds its way through a tree that is not empty.
template <measuring Gauge>
class walker {
    using scalar = typename Gauge::scalar;

public:
    explicit walker(const tree_layout<scalar>& tree)
        : nodes_(tree.nodes.data()), boxes_(tree.boxes.data()), root_(static_cast<std::uint32_t>(tree.root())),
          bucket_size_(tree.bucket_size) {}

    [[nodiscard]] std::uint32_t first(branch b) const { return nodes_[b.node].first[b.lane]; }
    [[nodiscard]] std::uint32_t count(branch b) const { return nodes_[b.node].count[b.lane]; }
    [[nodiscard]] bool is_leaf(branch b) const { return count(b) > 0; }

    [[nodiscard]] branch nearest_child(const Gauge& gauge, std::uint32_t node) const {
        return {node, simd::lowest_lane(gauge.box_keys(boxes(gauge, node)), children(node))};
    }

    /// The leaf where a search starts: the end of the path through the nearest boxes.
    [[nodiscard]] branch home(const Gauge& gauge) const {
        branch b = nearest_child(gauge, root_);
        while (!is_leaf(b)) b = nearest_child(gauge, first(b));
        return b;
    }

    /// Shows the collector every leaf within its horizon: first `home`, then its siblings, then those of its ancestors.
    template <collector Collector>
    void search(Collector& c, branch home) const {
        show_leaf(c, home);
        for (branch done = home;; done = {nodes_[done.node].parent, nodes_[done.node].lane}) {
            const pack<scalar> keys = c.gauge().box_keys(boxes(c.gauge(), done.node));
            const mask open = children(done.node) & ~(1U << done.lane) & (keys <= pack<scalar>(c.horizon().limit));
            if (open != 0) explore(c, done.node, keys, open);
            if (done.node == root_) return;
        }
    }

private:
    [[nodiscard]] mask children(std::uint32_t node) const { return (1U << nodes_[node].children) - 1; }

    [[nodiscard]] const scalar* boxes(const Gauge& gauge, std::uint32_t node) const {
        return boxes_ + node * (2 * lanes * gauge.dimension());
    }

    template <collector Collector>
    STARLING_INLINE void show_leaf(Collector& c, branch leaf) const {
        if (count(leaf) > bucket_size_) [[unlikely]]
            return c.take_identical(first(leaf), count(leaf));
        c.take(first(leaf), count(leaf));
    }

    // NOLINTBEGIN(misc-no-recursion): no deeper than max_depth
    template <collector Collector>
    STARLING_INLINE void enter(Collector& c, branch b) const {
        if (is_leaf(b)) return show_leaf(c, b);
        explore(c, first(b), c.gauge().box_keys(boxes(c.gauge(), first(b))), children(first(b)));
    }

    /// Enters the `open` children, nearest first, while the horizon shrinks.
    template <collector Collector>
    void explore(Collector& c, std::uint32_t node, const pack<scalar>& keys, mask open) const {
        while ((open &= keys <= pack<scalar>(c.horizon().limit)) != 0) {
            if (c.horizon().blurred) [[unlikely]]
                return explore_exactly(c, node, open);
            const unsigned lane = simd::lowest_lane(keys, open);
            open &= ~(1U << lane);
            enter(c, {node, lane});
        }
    }

    template <collector Collector>
    [[gnu::noinline]] void explore_exactly(Collector& c, std::uint32_t node, mask open) const {
        const auto distances = c.gauge().exact_to_boxes(boxes(c.gauge(), node));
        while ((open &= distances <= decltype(distances)(c.horizon().reach)) != 0) {
            const unsigned lane = simd::lowest_lane(distances, open);
            open &= ~(1U << lane);
            enter(c, {node, lane});
        }
    }
    // NOLINTEND(misc-no-recursion)

    const node* nodes_;
    const scalar* boxes_;
    std::uint32_t root_;
    std::size_t bucket_size_;
};

} // namespace starling::knn::detail
