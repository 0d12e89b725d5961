#pragma once

#include <knn/detail/query/call_context.hpp>
#include <knn/detail/query/point_store.hpp>
#include <knn/detail/query/points.hpp>
#include <starling/support/progress_count.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>

// The three roles in a search. A searcher chooses which points to look at, a collector keeps what one query wants of
// them, and a writer ties the collectors of a batch to its result.
namespace starling::knn::detail {

/// Gathers the answer to one query from runs of slots, and says by its bound which others still matter.
/// `collect_identical` is for copies of one point in the order of their rows.
template <class Collector>
concept collector = requires(Collector c, std::size_t first, std::size_t count) {
    c.kernel().keys(first);
    c.bound().max_key;
    c.collect(first, count);
    c.collect_identical(first, count);
};

/// The points under one child of a tree's node.
template <class Subtree>
concept subtree = requires(const Subtree points) { points.size() + points.first_slot(); };

/// A collector with a fixed bound, which can take all the points of a subtree without looking at them.
/// `take_whole(near, far, subtree)` gets the keys of the nearest and the farthest point of its box, and says if it has.
template <class Collector>
concept subtree_collector = collector<Collector> && Collector::takes_subtrees;

/// The points that a batch searches from.
template <real Scalar>
struct query_batch {
    point_view<Scalar> points;
    const std::uint32_t* rows = nullptr; ///< if set, the row of the result for each, or no_row for one to pass over

    [[nodiscard]] std::uint32_t row(std::size_t i) const {
        return rows != nullptr ? rows[i] : static_cast<std::uint32_t>(i);
    }
};

/// For a collector `c` of the type `collector_type<Kernel>`, `start(c, row, query)` prepares it for a query, and
/// `finish(c, row)` writes its answer. Both are called from many threads, each with its own collectors.
template <class Writer>
concept result_writer = requires(const Writer writer, std::size_t i) { writer.prefetch(i); };

/// A writer of the `wanted()` nearest within `radius_of(row)`. A search that has found them without its collector gives
/// them to `write(c, row, ranked_points)`.
template <class Writer>
concept neighbors_writer = result_writer<Writer> && requires(const Writer writer) { writer.wanted(); };

/// Owns a point_store and a metric. `search(queries, writer, context, progress)` answers a batch, and calls no writer
/// if the store is empty. `periods()` are the sizes of the metric's periodic box, if it has one.
template <class Searcher>
concept searcher = requires(const Searcher& s) {
    { s.store() } -> std::same_as<const point_store<typename Searcher::scalar>&>;
    { s.periods() } -> std::same_as<std::span<const double>>;
};

/// One pass over a batch of queries, with a progress line if that is wanted.
template <searcher Searcher, result_writer Writer>
void search_batch(const Searcher& index, const query_batch<typename Searcher::scalar>& queries, const Writer& writer,
                  const call_context& context, bool shows_progress) {
    progress_count progress(shows_progress, context.call(), queries.points.size);
    index.search(queries, writer, context, progress);
}

} // namespace starling::knn::detail
