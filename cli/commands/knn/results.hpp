#pragma once

#include "commands/knn.hpp"
#include "commands/knn/search.hpp"
#include "formats/outputs.hpp"

#include <starling/support/notes.hpp>

#include <Eigen/Core>

#include <concepts>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

// Writes the neighbours, counts or groups that a search has found.
namespace starling::cli {

template <class Derived>
auto entries_of(const Eigen::PlainObjectBase<Derived>& matrix) {
    return std::span(matrix.data(), static_cast<std::size_t>(matrix.size()));
}

/// Whether a row for each neighbour is to be written.
inline bool wants_table(const knn_request& request) {
    return !request.predicts() && (!request.wants_arrays() || !request.out.empty());
}

/// Writes the arrays that were asked for, and a row for each neighbour unless something else was.
template <class Found, std::invocable<Eigen::Index> Start>
void write_neighbors(const knn_request& request, const Found& found, const std::vector<std::size_t>& shape,
                     std::size_t queries, const Start& start_of, outputs& out) {
    const auto indices = entries_of(found.indices);
    const auto distances = entries_of(found.distances);
    if (!request.indices.empty()) out.array(request.indices, indices, shape);
    if (!request.distances.empty()) out.array(request.distances, distances, shape);
    if (!wants_table(request)) return;
    out.text(request.out, "query,index,distance\n", queries, [&](std::size_t i, std::string& to) {
        const auto query = static_cast<Eigen::Index>(i);
        for (auto j = static_cast<std::size_t>(start_of(query)); std::cmp_less(j, start_of(query + 1)); ++j) {
            if (indices[j] != knn::no_neighbor) to += support::concat(i, ",", indices[j], ",", distances[j], "\n");
        }
    });
}

template <real Scalar>
void write_answer(const knn_request& request, const knn::neighbors<Scalar>& found, outputs& out) {
    const auto queries = static_cast<std::size_t>(found.indices.rows());
    const Eigen::Index k = found.indices.cols();
    write_neighbors(
        request, found, {queries, static_cast<std::size_t>(k)}, queries, [k](Eigen::Index i) { return i * k; }, out);
}

template <real Scalar>
void write_answer(const knn_request& request, const knn::neighbor_lists<Scalar>& found, outputs& out) {
    const auto queries = static_cast<std::size_t>(found.size());
    if (!request.offsets.empty()) out.array(request.offsets, entries_of(found.offsets), {queries + 1});
    const auto start_of = [&](Eigen::Index i) { return found.offsets[i]; };
    write_neighbors(request, found, {entries_of(found.indices).size()}, queries, start_of, out);
}

/// The number of neighbours or pairs, which must fit on the disk. It is 0 if they only go to standard output.
template <real Scalar>
std::size_t checked_total(const knn_request& request, const list_stream<Scalar>& lists) {
    if (!request.wants_arrays() && request.out.empty()) return 0;
    const std::size_t total = lists.count() / (request.pairs ? 2 : 1);
    const auto require_space = [&](const std::string& path, std::size_t as_npy, std::size_t as_text) {
        require_disk_space(path, static_cast<double>(total) * static_cast<double>(wants_npy(path) ? as_npy : as_text),
                           support::concat(total, request.pairs ? " pairs" : " neighbours"));
    };
    require_space(request.out, 0, 6);
    require_space(request.indices, sizeof(Eigen::Index), 2);
    require_space(request.distances, sizeof(Scalar), 2);
    return total;
}

template <real Scalar>
void write_answer(const knn_request& request, const list_stream<Scalar>& lists, outputs& out) {
    const std::size_t total = checked_total(request, lists);
    auto offsets = out.stream<Eigen::Index>(request.offsets, {lists.queries + 1});
    auto indices = out.stream<Eigen::Index>(request.indices,
                                            request.pairs ? std::vector<std::size_t>{total, 2} : std::vector{total});
    auto distances = out.stream<Scalar>(request.distances, {total});
    std::optional<output_buffer> table;
    if (wants_table(request))
        table.emplace(out.buffer(request.out)).text() =
            request.pairs ? "first,second,distance\n" : "query,index,distance\n";
    const auto write = [&](Eigen::Index query, knn::neighbor<Scalar> one) {
        if (indices && request.pairs) indices->add(query);
        if (indices) indices->add(one.index);
        if (distances) distances->add(one.distance);
        if (table) table->text() += support::concat(query, ",", one.index, ",", one.distance, "\n");
    };
    Eigen::Index written = 0;
    if (offsets) offsets->add(0);
    lists.for_each([&](Eigen::Index query, std::span<const knn::neighbor<Scalar>> found) {
        for (const knn::neighbor<Scalar> one : found) {
            if (!request.pairs || one.index > query) write(query, one);
        }
        if (offsets) offsets->add(written += std::ssize(found));
    });
    [](auto&... all) { ((all ? all->flush() : void()), ...); }(offsets, indices, distances, table);
}

/// As .npy, or as a CSV with one column.
inline void write_column(const knn_request& request, std::string_view heading, std::span<const Eigen::Index> all,
                         outputs& out) {
    if (wants_npy(request.out)) return out.array(request.out, all, {all.size()});
    out.text(request.out, heading, all.size(),
             [&](std::size_t i, std::string& to) { to += support::concat(all[i], "\n"); });
}

inline void write_answer(const knn_request& request, const neighbor_counts& found, outputs& out) {
    write_column(request, "count\n", entries_of(found), out);
}

inline void write_answer(const knn_request& request, const knn::point_groups& found, outputs& out) {
    write_column(request, "group\n", entries_of(found.labels), out);
    if (request.quiet || found.sizes.size() == 0) return;
    support::note("groups: ", found.sizes.size(), "; points in the largest: ", found.sizes.maxCoeff());
}

inline void write_answer(const knn_request& request, const pair_counts& found, outputs& out) {
    const auto all = entries_of(found.counts);
    if (wants_npy(request.out)) return out.array(request.out, all, {all.size()});
    out.text(request.out, "radius,pairs\n", all.size(),
             [&](std::size_t i, std::string& to) { to += support::concat(found.radii[i], ",", all[i], "\n"); });
}

} // namespace starling::cli
