#pragma once

#include <knn/detail/query/call_context.hpp>
#include <knn/detail/query/searcher.hpp>
#include <knn/detail/tree/layout.hpp>
#include <knn/detail/tree/split_buffer.hpp>
#include <knn/detail/tree/traversal.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace starling::knn::detail {

template <real Scalar>
STARLING_INLINE void prefetch_leaf(const point_store<Scalar>& store, std::size_t first, std::size_t count) {
    count = std::min<std::size_t>(count, 128);
    const std::size_t block = first / lanes * lanes;
    const std::size_t numbers = (round_up(first + count, lanes) - block) * store.dimension;
    prefetch(&store.coordinates[block * store.dimension], std::min<std::size_t>(numbers, 512));
    prefetch(&store.rows[first], count);
}

/// Queries of a batch that one thread answers one by one, loading what each will need while others are searched.
template <real Scalar>
class query_list {
public:
    query_list(const tree_layout<Scalar>& tree, const query_batch<Scalar>& queries) : tree_(&tree), queries_(queries) {}

    void add(point_range numbers) {
        for (std::size_t i = numbers.begin; i < numbers.begin + numbers.size; ++i) {
            if (queries_.row(i) != no_row) entries_.push_back({static_cast<std::uint32_t>(i), {}});
        }
    }

    /// Answers them, and empties the list.
    template <collector Collector, result_writer Writer>
    void answer(Collector& c, const Writer& writer, const call_context& context) {
        const tree_traversal<Scalar> tree(*tree_);
        const query_batch<Scalar> queries = queries_;
        const std::size_t dimension = c.kernel().dimension();
        copies_.reserve(interleaved * dimension);
        if constexpr (!subtree_collector<Collector>) find_start_leaves(tree, c.kernel());
        for (std::size_t i = 0; i < entries_.size(); ++i) {
            context.throw_if_stopped();
            constexpr std::size_t ahead = 4;
            if (i + ahead < entries_.size()) {
                const entry& soon = entries_[i + ahead];
                writer.prefetch(queries.row(soon.number));
                if (!subtree_collector<Collector> &&
                    tree.first(soon.start) != tree.first(entries_[i + ahead - 1].start))
                    prefetch_leaf(tree_->store, tree.first(soon.start), tree.count(soon.start));
            }
            const std::size_t number = entries_[i].number;
            for (std::size_t axis = 0; axis < dimension; ++axis) copies_[axis] = queries.points(number, axis);
            writer.start(c, queries.row(number), copies_.data());
            if constexpr (subtree_collector<Collector>) {
                tree.search(c);
            } else {
                tree.search(c, entries_[i].start);
            }
            writer.finish(c, queries.row(number));
        }
        entries_.clear();
    }

private:
    static constexpr std::size_t interleaved = 16;

    struct entry {
        std::uint32_t number = 0;
        child_ref start; ///< the leaf where its search starts
    };

    /// The descents are interleaved a level at a time, since each step of one waits for the step before.
    template <key_kernel Kernel>
    [[gnu::noinline]] void find_start_leaves(const tree_traversal<Scalar> tree, Kernel kernel) {
        const std::size_t dimension = kernel.dimension();
        Scalar* const copies = copies_.data();
        for (std::size_t i = 0; i < entries_.size(); i += interleaved) {
            entry* const some = &entries_[i];
            const std::size_t size = std::min(interleaved, entries_.size() - i);
            std::array<std::uint32_t, interleaved> next{};
            for (std::size_t j = 0; j < size; ++j) {
                for (std::size_t axis = 0; axis < dimension; ++axis)
                    copies[j * dimension + axis] = queries_.points(some[j].number, axis);
                next[j] = tree.root();
            }
            for (mask descending = simd::first_lanes(size), arrived = 0; descending != 0; descending &= ~arrived) {
                for (mask rest = descending; rest != 0; rest &= rest - 1) {
                    const auto j = static_cast<unsigned>(std::countr_zero(rest));
                    kernel.set_query(&copies[j * dimension]);
                    const child_ref child = some[j].start = tree.nearest_child(kernel, next[j]);
                    next[j] = tree.first(child);
                    arrived |= (tree.is_leaf(child) ? 1U : 0U) << j;
                }
            }
        }
    }

    const tree_layout<Scalar>* tree_;
    query_batch<Scalar> queries_;
    std::vector<entry> entries_;
    scratch<Scalar, 256> copies_;
};

} // namespace starling::knn::detail
