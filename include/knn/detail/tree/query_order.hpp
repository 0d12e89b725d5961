#pragma once

#include <knn/detail/query/call_context.hpp>
#include <knn/detail/query/distance_kernel.hpp>
#include <knn/detail/query/points.hpp>
#include <knn/detail/tree/layout.hpp>
#include <knn/detail/tree/traversal.hpp>
#include <starling/detail/compiled.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

// Sorts queries by the leaves where their searches start, so that each finds in the cache what the one before it used.
namespace starling::knn::detail {

struct sorted_query {
    std::uint32_t number = 0; ///< counted from the first of those that are sorted together
    std::uint32_t slot = 0;   ///< the first of its start leaf
    child_ref start;
};

/// Fills `found` for a piece of the queries from `first`. The descents are interleaved a level at a time, since each
/// step of one waits for the step before.
template <key_kernel Kernel, real Scalar>
void find_start_leaves(const tree_traversal<Kernel> tree, Kernel kernel, const point_view<Scalar>& queries,
                       std::size_t first, piece p, sorted_query* found) {
    constexpr std::size_t interleaved = 16;
    const std::size_t dimension = kernel.dimension();
    scratch<Scalar, 256> copies;
    copies.reserve(interleaved * dimension);
    for (std::size_t i = p.begin; i < p.end; i += interleaved) {
        const std::size_t size = std::min(interleaved, p.end - i);
        for (std::size_t j = 0; j < size; ++j) {
            for (std::size_t axis = 0; axis < dimension; ++axis)
                copies[j * dimension + axis] = queries(first + i + j, axis);
            found[i + j] = {static_cast<std::uint32_t>(i + j), tree.root(), {}};
        }
        for (mask descending = simd::first_lanes(size), arrived = 0; descending != 0; descending &= ~arrived) {
            for (mask rest = descending; rest != 0; rest &= rest - 1) {
                const auto j = static_cast<unsigned>(std::countr_zero(rest));
                sorted_query& query = found[i + j];
                kernel.set_query(&copies[j * dimension]);
                query.start = tree.nearest_child(kernel, query.slot);
                query.slot = tree.first(query.start); // until it is a leaf's, the number of the next node
                arrived |= (tree.is_leaf(query.start) ? 1U : 0U) << j;
            }
        }
    }
}

/// A counting sort by the leading bits of the slot, in a store of `slots` slots.
template <lazy = void>
shared_array<sorted_query> sorted_by_slot(std::span<const sorted_query> queries, std::size_t slots) {
    unsigned shift = 5;
    while (slots >> shift > std::min<std::size_t>(queries.size(), 65'536)) ++shift;
    std::vector<std::uint32_t> places((slots >> shift) + 2);
    for (const sorted_query& query : queries) ++places[(std::size_t{query.slot} >> shift) + 1];
    for (std::size_t bin = 1; bin < places.size(); ++bin) places[bin] += places[bin - 1];
    shared_array<sorted_query> sorted(queries.size());
    for (const sorted_query& query : queries) sorted[places[std::size_t{query.slot} >> shift]++] = query;
    return sorted;
}

/// The queries of `part`, in the order in which to answer them.
template <key_kernel Kernel, real Scalar>
[[gnu::noinline]] shared_array<sorted_query> sort_queries(const tree_layout<Scalar>& tree, const Kernel& kernel,
                                                          const point_view<Scalar>& queries, piece part,
                                                          const call_context& context) {
    const shared_array<sorted_query> found(part.end - part.begin);
    context.for_each_piece(found.size(), 2048, [&](piece p) {
        find_start_leaves(tree_traversal<Kernel>(tree), kernel, queries, part.begin, p, found.data());
    });
    return sorted_by_slot(found.span(), tree.store.rows.size());
}

} // namespace starling::knn::detail
