#pragma once

#include <knn/detail/query/points.hpp>
#include <knn/detail/tree/layout.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace starling::knn::detail {

/// Collapses a binary tree into one of 16-wide nodes, from the bottom up. Each finished subtree is a *group* of up to
/// 16 children that have no parent yet; the groups lie on a stack, and are known by their sizes.
template <real Scalar>
class node_builder {
public:
    explicit node_builder(std::size_t dimension = 0) : dimension_(dimension) {}

    std::vector<node> nodes;
    std::vector<Scalar> boxes;

    /// Pushes a group of one. `box` is all lower bounds, then all upper ones.
    std::size_t push_leaf(std::size_t first, std::size_t count, const Scalar* box) {
        open_.push_back({static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(count)});
        open_boxes_.insert(open_boxes_.end(), box, box + 2 * dimension_);
        return 1;
    }

    /// Pushes the only group of another builder, with its nodes.
    std::size_t push(const node_builder& other) {
        const auto shift = static_cast<std::uint32_t>(nodes.size());
        for (node n : other.nodes) {
            for (std::size_t lane = 0; lane < n.children; ++lane) n.first[lane] += n.count[lane] == 0 ? shift : 0;
            n.parent += shift;
            nodes.push_back(n);
        }
        for (const child c : other.open_) open_.push_back({c.first + (c.count == 0 ? shift : 0), c.count});
        boxes.insert(boxes.end(), other.boxes.begin(), other.boxes.end());
        open_boxes_.insert(open_boxes_.end(), other.open_boxes_.begin(), other.open_boxes_.end());
        return other.open_.size();
    }

    /// Makes one group of the top two. If they do not fit, each becomes a node unless it would be a nearly empty one.
    std::size_t join(std::size_t under, std::size_t top) {
        if (under + top <= lanes) return under + top;
        constexpr std::size_t fewest_children = 6;
        if (top >= fewest_children) top = close(open_.size() - top, top);
        if (under >= fewest_children) under = close(open_.size() - top - under, under);
        return under + top;
    }

    /// Makes the only group the root.
    void close_root() {
        if (!open_.empty()) close(0, open_.size());
    }

private:
    struct child {
        std::uint32_t first;
        std::uint32_t count;
    };

    /// Replaces some open children by a node that holds them.
    std::size_t close(std::size_t begin, std::size_t size) {
        const auto number = static_cast<std::uint32_t>(nodes.size());
        node parent{.children = static_cast<std::uint32_t>(size)};
        for (std::uint32_t lane = 0; lane < size; ++lane) {
            const child c = open_[begin + lane];
            parent.first[lane] = c.first;
            parent.count[lane] = c.count;
            if (c.count > 0) continue;
            nodes[c.first].parent = number;
            nodes[c.first].lane = lane;
        }
        nodes.push_back(parent);

        const std::size_t sides = 2 * dimension_;
        boxes.resize(boxes.size() + sides * lanes);
        Scalar* const box = &open_boxes_[begin * sides];
        for (std::size_t axis = 0; axis < dimension_; ++axis) {
            Scalar* const lower = &boxes[(number * sides + 2 * axis) * lanes];
            Scalar* const upper = lower + lanes;
            for (std::size_t lane = 0; lane < size; ++lane) {
                lower[lane] = box[lane * sides + axis];
                upper[lane] = box[lane * sides + dimension_ + axis];
                box[axis] = std::min(box[axis], lower[lane]);
                box[dimension_ + axis] = std::max(box[dimension_ + axis], upper[lane]);
            }
        }
        open_[begin] = {number, 0};
        erase(open_, begin + 1, size - 1);
        erase(open_boxes_, (begin + 1) * sides, (size - 1) * sides);
        return 1;
    }

    template <std::copyable T>
    static void erase(std::vector<T>& values, std::size_t begin, std::size_t size) {
        const auto first = values.begin() + static_cast<std::ptrdiff_t>(begin);
        values.erase(first, first + static_cast<std::ptrdiff_t>(size));
    }

    std::size_t dimension_;
    std::vector<child> open_;
    std::vector<Scalar> open_boxes_;
};

} // namespace starling::knn::detail
