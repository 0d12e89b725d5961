#pragma once

#include <knn/detail/query/point_store.hpp>
#include <knn/detail/tree/layout.hpp>
#include <knn/detail/tree/traversal.hpp>
#include <starling/support/require.hpp>

#include <Eigen/Core>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

namespace starling::knn::detail {

/// An orthogonal range search: for the points in a box, faces included, or for all the others.
template <real Scalar>
class box_search {
public:
    /// The corners are rounded as points are.
    template <class Lower, class Upper>
    box_search(std::string_view call, const Eigen::DenseBase<Lower>& lower, const Eigen::DenseBase<Upper>& upper,
               std::size_t dimension, bool inside)
        : lower_(corner(call, "lower", lower, dimension)), upper_(corner(call, "upper", upper, lower_.size())),
          inside_(inside) {
        for (std::size_t axis = 0; axis < lower_.size(); ++axis) {
            require(lower_[axis] <= upper_[axis], call, ": column ", axis, " runs from ", lower_[axis], " to ",
                    upper_[axis], "; give the lower corner first, and an infinity for an open side");
        }
    }

    /// Adds the rows of those under a node.
    void collect(const tree_layout<Scalar>& tree, std::uint32_t from, // NOLINT(misc-no-recursion): as deep as the tree
                 std::vector<std::uint32_t>& rows) const {
        const node& n = tree.nodes[from];
        const std::size_t dimension = tree.store.dimension;
        const Scalar* const faces = &tree.boxes[2 * dimension * from * lanes];
        const mask wanted = inside_ ? between(faces + lanes, faces, 2) : ~between(faces, faces + lanes, 2);
        for (std::uint32_t lane = 0; lane < n.children; ++lane) {
            if ((wanted >> lane & 1U) == 0) continue;
            if (n.count[lane] == 0) {
                collect(tree, n.first[lane], rows);
                continue;
            }
            for_each_block(n.first[lane], n.count[lane], [&](std::size_t slot, mask chosen) {
                const Scalar* const block = &tree.store.coordinates[slot * dimension];
                for (chosen &= between(block, block, 1) ^ (inside_ ? 0 : simd::all_lanes); chosen != 0;
                     chosen &= chosen - 1)
                    rows.push_back(tree.store.rows[slot + static_cast<std::size_t>(std::countr_zero(chosen))]);
            });
        }
    }

private:
    template <class Derived>
    static std::vector<Scalar> corner(std::string_view call, std::string_view name,
                                      const Eigen::DenseBase<Derived>& given, std::size_t dimension) {
        require((dimension == 0 || std::cmp_equal(given.size(), dimension)) && (given.rows() == 1 || given.cols() == 1),
                call, ": the ", name, " corner is ", given.rows(), " by ", given.cols(), "; give one point with ",
                dimension, " coordinates");
        std::vector<Scalar> values;
        values.reserve(static_cast<std::size_t>(given.size()));
        for (Eigen::Index i = 0; i < given.size(); ++i)
            values.push_back(static_cast<Scalar>(given.rows() == 1 ? given(0, i) : given(i, 0)));
        return values;
    }

    /// The lanes in which `a` is at least the lower corner and `b` at most the upper. Their axes lie `step` packs
    /// apart.
    [[nodiscard]] mask between(const Scalar* a, const Scalar* b, std::size_t step) const {
        mask holds = simd::all_lanes;
        for (std::size_t axis = 0; axis < lower_.size(); ++axis) {
            holds &= pack<Scalar>(lower_[axis]) <= pack<Scalar>::load(a + axis * step * lanes);
            holds &= pack<Scalar>::load(b + axis * step * lanes) <= pack<Scalar>(upper_[axis]);
        }
        return holds;
    }

    std::vector<Scalar> lower_;
    std::vector<Scalar> upper_;
    bool inside_;
};

} // namespace starling::knn::detail
