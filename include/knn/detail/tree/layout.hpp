#pragma once

#include <knn/detail/query/point_store.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace starling::knn::detail {

/// Several levels of binary splits as one node, so that a pack tests all of its children's boxes at once.
struct node {
    std::array<std::uint32_t, lanes> first{}; ///< a leaf's first slot, or the number of a child that is a node
    std::array<std::uint32_t, lanes> count{}; ///< a leaf's number of points; 0 for a node
    std::uint32_t children = 0;
    std::uint32_t parent = 0; ///< the root's is not used
    std::uint32_t lane = 0;   ///< which child of its parent this is
    std::uint32_t unused = 0;
};

/// No leaf lies under more nodes than this.
inline constexpr std::size_t max_depth = 128;

/// A built tree, as it lies in memory and in a file. It does not depend on the metric.
template <real Scalar>
struct tree_layout {
    point_store<Scalar> store;
    std::size_t bucket_size = 0;      ///< a leaf with more points holds copies of one, in the order of their rows
    shared_array<const node> nodes;   ///< children before their parent, so the root is last
    shared_array<const Scalar> boxes; ///< for each node and axis, its children's lower bounds and then their upper ones
    shared_array<const std::uint32_t> sizes = {}; ///< the points under each node; not in a file
    std::uint32_t root = 0;

    /// Sets what follows from the nodes: the root, their sizes, and the store's box.
    void summarize() {
        const shared_array<std::uint32_t> sums(nodes.size());
        for (std::size_t i = 0; i < nodes.size(); ++i) {
            const node& n = nodes[i];
            sums[i] = 0;
            for (std::size_t lane = 0; lane < n.children; ++lane)
                sums[i] += n.count[lane] > 0 ? n.count[lane] : sums[n.first[lane]];
        }
        sizes = sums.frozen();
        root = static_cast<std::uint32_t>(nodes.size() - 1);
        measure_box();
    }

    void measure_box() {
        store.box = bounds(store.dimension);
        for (std::size_t side = 0; store.size > 0 && side < 2 * store.dimension; ++side) {
            const Scalar* const faces = &boxes[(std::size_t{root} * 2 * store.dimension + side) * lanes];
            for (std::size_t lane = 0; lane < nodes[root].children; ++lane) store.box.include(side / 2, faces[lane]);
        }
    }
};

} // namespace starling::knn::detail
