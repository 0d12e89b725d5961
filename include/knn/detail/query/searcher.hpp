#pragma once

#include <knn/detail/query/call_context.hpp>
#include <knn/detail/query/point_store.hpp>
#include <knn/detail/query/points.hpp>
#include <starling/support/progress_count.hpp>

#include <concepts>
#include <cstddef>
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

/// For a collector `c` of the type `collector_type<Kernel>`, `start(c, i, query)` prepares it for query i, and
/// `finish(c, i)` writes its answer. Both are called from many threads, each with its own collectors.
template <class Writer>
concept result_writer = requires(const Writer writer, std::size_t i) { writer.prefetch(i); };

/// Owns a point_store and a metric. `search(queries, writer, context, progress)` answers a batch, and calls no writer
/// if the store is empty. `periods()` are the sizes of the metric's periodic box, if it has one.
template <class Searcher>
concept searcher = requires(const Searcher& s) {
    { s.store() } -> std::same_as<const point_store<typename Searcher::scalar>&>;
    { s.periods() } -> std::same_as<std::span<const double>>;
};

/// One pass over a batch of queries, with a progress line if that is wanted.
template <searcher Searcher, result_writer Writer>
void search_batch(const Searcher& index, const point_view<typename Searcher::scalar>& queries, const Writer& writer,
                  const call_context& context, bool shows_progress) {
    progress_count progress(shows_progress, context.call(), queries.size);
    index.search(queries, writer, context, progress);
}

} // namespace starling::knn::detail
