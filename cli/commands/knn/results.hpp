#pragma once

#include "commands/knn.hpp"
#include "commands/knn/search.hpp"
#include "formats/outputs.hpp"

#include <Eigen/Core>

#include <concepts>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

// Writes the neighbours or counts that a search has found.
namespace starling::cli {

template <class Derived>
auto entries_of(const Eigen::PlainObjectBase<Derived>& matrix) {
    return std::span(matrix.data(), static_cast<std::size_t>(matrix.size()));
}

/// Writes the arrays that were asked for, and a row for each neighbour unless something else was.
template <class Found, std::invocable<Eigen::Index> Start>
void write_neighbors(const knn_request& request, const Found& found, const std::vector<std::size_t>& shape,
                     std::size_t queries, const Start& start_of, outputs& out) {
    const auto indices = entries_of(found.indices);
    const auto distances = entries_of(found.distances);
    if (!request.indices.empty()) out.array(request.indices, indices, shape);
    if (!request.distances.empty()) out.array(request.distances, distances, shape);
    const bool arrays = !request.indices.empty() || !request.distances.empty() || !request.offsets.empty();
    if (request.classify || request.regress || (arrays && request.out.empty())) return;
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

inline void write_answer(const knn_request& request, const neighbor_counts& found, outputs& out) {
    const auto all = entries_of(found);
    if (wants_npy(request.out)) return out.array(request.out, all, {all.size()});
    out.text(request.out, "count\n", all.size(),
             [&](std::size_t i, std::string& to) { to += support::concat(all[i], "\n"); });
}

} // namespace starling::cli
