#pragma once

#include <knn/detail/query/points.hpp>
#include <knn/detail/query/search_bound.hpp>

#include <bit>
#include <concepts>
#include <cstddef>
#include <utility>
#include <vector>

namespace starling::knn::detail {

/// A bounding-volume hierarchy over the ranks: the box around each one's points, in nodes of 16 boxes.
template <real Scalar>
class rank_bounds_tree {
public:
    rank_bounds_tree() = default;

    /// An empty rank's box has its lower ends above its upper ones.
    rank_bounds_tree(std::vector<bounds> boxes, std::size_t dimension) : node_size_(2 * lanes * dimension) {
        do {
            level& made = levels_.emplace_back();
            std::vector<bounds> parents(pieces_in(boxes.size(), lanes), bounds(dimension));
            made.boxes.resize(parents.size() * node_size_);
            made.filled.resize(parents.size());
            for (std::size_t i = 0; i < boxes.size(); ++i) {
                if (boxes[i].lower[0] > boxes[i].upper[0]) continue;
                made.filled[i / lanes] |= 1U << i % lanes;
                for (std::size_t axis = 0; axis < dimension; ++axis) {
                    Scalar* const ends = &made.boxes[i / lanes * node_size_ + 2 * axis * lanes + i % lanes];
                    parents[i / lanes].include(axis, ends[0] = rounded<Scalar>(boxes[i].lower[axis]));
                    parents[i / lanes].include(axis, ends[lanes] = rounded<Scalar>(boxes[i].upper[axis]));
                }
            }
            boxes = std::move(parents);
        } while (boxes.size() > 1);
    }

    /// Calls `visit(rank)` for each rank that may have a point within `distance` of the kernel's query.
    template <key_kernel Kernel, std::invocable<std::size_t> Visit>
    void within(const Kernel& kernel, double distance, const Visit& visit) const {
        descend(kernel, bound_at(kernel, rounded<Scalar>(distance)).max_key, levels_.size() - 1, 0, visit);
    }

private:
    struct level {
        std::vector<Scalar> boxes;
        std::vector<mask> filled;
    };

    template <key_kernel Kernel, class Visit>
    // NOLINTNEXTLINE(misc-no-recursion): a level for every 16-fold of ranks
    void descend(const Kernel& kernel, Scalar limit, std::size_t height, std::size_t node, const Visit& visit) const {
        const level& own = levels_[height];
        mask open = own.filled[node] & (kernel.box_keys(&own.boxes[node * node_size_]) <= pack<Scalar>(limit));
        for (; open != 0; open &= open - 1) {
            const std::size_t child = node * lanes + static_cast<std::size_t>(std::countr_zero(open));
            height == 0 ? visit(child) : descend(kernel, limit, height - 1, child, visit);
        }
    }

    std::size_t node_size_ = 0;
    std::vector<level> levels_; ///< the ranks' own first
};

} // namespace starling::knn::detail
