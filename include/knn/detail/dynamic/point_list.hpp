#pragma once

#include <knn/detail/query/call_context.hpp>
#include <knn/detail/query/point_store.hpp>
#include <knn/detail/tree/build.hpp>
#include <knn/detail/tree/layout.hpp>
#include <knn/detail/tree/split_rule.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace starling::knn::detail {

/// Points with their rows, gathered for a new tree.
template <real Scalar>
class point_list {
public:
    point_list(std::size_t capacity, std::size_t dimension)
        : dimension_(dimension), coordinates_(capacity * dimension), rows_(capacity) {}

    void add(const point_view<Scalar>& points, std::size_t i, std::uint32_t row) {
        for (std::size_t axis = 0; axis < dimension_; ++axis) coordinates_[size_ * dimension_ + axis] = points(i, axis);
        rows_[size_++] = row;
    }

    [[nodiscard]] tree_layout<Scalar> tree(int bucket_size, const call_context& context) const {
        const point_view<Scalar> points{coordinates_.data(), size_, dimension_, static_cast<std::ptrdiff_t>(dimension_),
                                        1};
        tree_layout<Scalar> built = build_tree<Scalar>(points, bucket_size, split_policies<Scalar>{}, context);
        const shared_array<std::uint32_t> rows(built.store.rows.size());
        std::ranges::transform(built.store.rows.span(), rows.data(),
                               [&](std::uint32_t i) { return i == no_row ? i : rows_[i]; });
        for (std::size_t n = 0; n < built.nodes.size(); ++n) order_copies(built, n, rows.data());
        built.store.rows = rows.frozen();
        return built;
    }

private:
    /// Sorts the rows of each of a node's leaves that holds copies of one point.
    void order_copies(const tree_layout<Scalar>& built, std::size_t number, std::uint32_t* rows) const {
        const node& n = built.nodes[number];
        mask one_point = simd::all_lanes;
        for (std::size_t axis = 0; axis < dimension_; ++axis) {
            const Scalar* const faces = &built.boxes[(number * dimension_ + axis) * 2 * lanes];
            one_point &= pack<Scalar>::load(faces + lanes) <= pack<Scalar>::load(faces);
        }
        for (std::size_t lane = 0; lane < n.children; ++lane) {
            if ((one_point >> lane & 1U) != 0 && n.count[lane] > 0)
                std::sort(rows + n.first[lane], rows + n.first[lane] + n.count[lane]);
        }
    }

    std::size_t dimension_;
    std::size_t size_ = 0;
    shared_array<Scalar> coordinates_;
    shared_array<std::uint32_t> rows_;
};

} // namespace starling::knn::detail
