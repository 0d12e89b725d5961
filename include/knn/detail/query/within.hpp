#pragma once

#include <knn/detail/query/checked_radii.hpp>
#include <knn/detail/query/count_within.hpp>
#include <knn/detail/query/list_store.hpp>
#include <knn/detail/query/nearest_writer.hpp>
#include <knn/detail/query/query_set.hpp>
#include <knn/detail/query/results.hpp>
#include <knn/detail/query/searcher.hpp>
#include <knn/neighbors.hpp>
#include <starling/support/memory.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

// The points within a radius of each of a batch of queries.
namespace starling::knn::detail {

/// Refuses lists that cannot fit in memory before they fill it. A sample of the queries is counted, and all of them
/// only if it leaves doubt.
template <searcher Searcher, real Scalar>
void require_room_for_lists(const Searcher& index, const query_set<Scalar>& queries,
                            const nearest_writer<Scalar>& lists) {
    const std::size_t size = queries.batch.points.size;
    const double bytes_each = list_store<Scalar>::bytes_each * (lists.leaves == left_out::rows_up_to_its_own ? 0.5 : 1);
    const auto is_small = [&](std::size_t entries, std::size_t times) {
        const double bytes = static_cast<double>(entries) * static_cast<double>(times) * bytes_each;
        return bytes < 1e8 || bytes < memory_limit() / 4;
    };
    if (static_cast<double>(lists.k) * static_cast<double>(size) * bytes_each < 1e8) return;
    std::atomic<std::size_t> total = 0;
    const auto add = [&](std::size_t /*row*/, std::size_t count) {
        const std::size_t before = total.fetch_add(count, std::memory_order_relaxed);
        if (before >> 24U == (before + count) >> 24U) return;
        require_memory(static_cast<double>(before + count) * bytes_each, queries.context.call(), ": the first ",
                       before + count, " neighbours alone");
    };
    const count_writer<Scalar> counter{add, lists.radii, lists.k, queries.own ? 1U : 0U};
    const std::size_t step = std::max<std::size_t>(size / 64, 32) | 1U;
    query_subset<Scalar> sample(queries.batch);
    for (std::size_t i = step / 2; i < size; i += step) sample.add(i);
    search_batch(index, sample.batch(), counter, queries.context, false);
    if (!is_small(total.exchange(0), step)) queries.search(index, counter);
}

/// Up to `most` neighbours for each query, in one pass.
template <searcher Searcher, real Scalar>
neighbor_lists<Scalar> find_within(const Searcher& index, const query_set<Scalar>& queries, std::size_t most,
                                   radius_view<Scalar> radii, left_out own = left_out::itself) {
    const point_store<Scalar>& store = index.store();
    list_store<Scalar> lists(queries.context.call(), 0, queries.rows);
    const nearest_writer<Scalar> writer{
        .k = std::min(most, store.size), .leaves = queries.own ? own : left_out::none, .lists = &lists, .radii = radii};
    require_room_for_lists(index, queries, writer);
    queries.search(index, writer);

    neighbor_lists<Scalar> found;
    found.offsets.resize(static_cast<Eigen::Index>(queries.rows) + 1);
    Eigen::Index* const offsets = found.offsets.data();
    offsets[0] = 0;
    for (std::size_t row = 0; row < queries.rows; ++row) offsets[row + 1] = offsets[row] + std::ssize(lists.of(row));
    allocate(queries.context.call(), found, offsets[queries.rows], 1, store.indices());
    queries.context.for_each_piece(queries.rows, 4096, [&](piece p) {
        Eigen::Index* indices = found.indices.data() + offsets[p.begin];
        Scalar* distances = found.distances.data() + offsets[p.begin];
        for (std::size_t row = p.begin; row < p.end; ++row) {
            const auto soon = lists.of(std::min(row + 8, p.end - 1));
            prefetch(soon.data(), std::min<std::size_t>(soon.size(), 64));
            for (const auto entry : lists.of(row)) {
                *indices++ = store.index_of(entry.row);
                *distances++ = entry.distance;
            }
        }
    });
    return found;
}

/// Each pair of an index's own points once.
template <searcher Searcher, real Scalar>
neighbor_pairs<Scalar> find_pairs(const Searcher& index, const query_set<Scalar>& queries, Scalar radius) {
    neighbor_lists<Scalar> lists = find_within(index, queries, max_points, {&radius}, left_out::rows_up_to_its_own);
    neighbor_pairs<Scalar> pairs{Eigen::VectorX<Eigen::Index>(lists.indices.size()), std::move(lists.indices),
                                 std::move(lists.distances)};
    const Eigen::Index* const offsets = lists.offsets.data();
    for (std::size_t row = 0; row < queries.rows; ++row)
        std::fill(pairs.first.data() + offsets[row], pairs.first.data() + offsets[row + 1],
                  index.store().index_of(row));
    return pairs;
}

template <real Scalar>
using list_visitor = function_ref<void(Eigen::Index, std::span<const neighbor<Scalar>>)>;

/// Visits the list of each row in turn. The lists are counted first, and then made in parts of a bounded size.
template <searcher Searcher, real Scalar>
void for_each_within(const Searcher& index, const query_set<Scalar>& queries, radius_view<Scalar> radii,
                     list_visitor<Scalar> visit) {
    constexpr Eigen::Index most_at_once = 1 << 21;
    const point_store<Scalar>& store = index.store();
    const Eigen::VectorX<Eigen::Index> counts = count_within(index, queries, radii);
    std::vector<std::uint32_t> number_of_row(queries.rows);
    for (std::uint32_t i = 0; i < queries.batch.points.size; ++i) {
        if (queries.batch.row(i) != no_row) number_of_row[queries.batch.row(i)] = i;
    }
    progress_count progress(queries.shows_progress, queries.context.call(), queries.rows);
    std::vector<neighbor<Scalar>> list;
    for (std::size_t begin = 0, end = 0; begin < queries.rows; begin = end) {
        query_subset<Scalar> part(queries.batch);
        for (Eigen::Index held = 0; end < queries.rows && held < most_at_once; held += counts.data()[end++] + 4) {
            if (counts.data()[end] > 0) part.add(number_of_row[end]);
        }
        list_store<Scalar> lists(queries.context.call(), begin, end - begin);
        const nearest_writer<Scalar> writer{.k = store.size,
                                            .leaves = queries.own ? left_out::itself : left_out::none,
                                            .lists = &lists,
                                            .radii = radii};
        search_batch(index, part.batch(), writer, queries.context, false);
        for (std::size_t row = begin; row < end; ++row) {
            queries.context.throw_if_stopped();
            list.clear();
            for (const auto entry : lists.of(row)) list.push_back({store.index_of(entry.row), entry.distance});
            visit(queries.own ? store.index_of(row) : static_cast<Eigen::Index>(row), list);
        }
        progress.add(end - begin);
    }
}

} // namespace starling::knn::detail
