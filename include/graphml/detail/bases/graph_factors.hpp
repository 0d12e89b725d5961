#pragma once

#include <graphml/chebyshev.hpp>
#include <graphml/detail/bases/content_hash.hpp>
#include <graphml/detail/bases/explicit_eigenvectors.hpp>
#include <graphml/detail/bases/neighbor_graph.hpp>
#include <graphml/detail/bases/tall_matrix.hpp>
#include <graphml/detail/input/feature_rows.hpp>
#include <graphml/detail/numerics/subspace_iteration.hpp>
#include <graphml/knn_graph.hpp>
#include <knn/auto_index.hpp>

#include <algorithm>
#include <cstddef>
#include <limits>
#include <memory>
#include <string_view>

namespace starling::graphml::detail {

/// Joins each distinct point to its neighbours, and sets the basis's points and components.
template <lazy = void>
void join_neighbors(const feature_rows& rows, const any_kernel& kernel, const knn_graph_options& options,
                    neighbor_graph& graph, basis_factors& basis, const run_context& run) {
    require(rows.with_data().size() > 1, run.call, ": only 1 point has data, and a graph needs 2");
    require(rows.with_data().size() * (2 * std::min<Index>(options.neighbors, rows.with_data().size() - 1) + 1) <=
                std::numeric_limits<int>::max(),
            run.call, ": ", rows.with_data().size(), " points with ", options.neighbors,
            " neighbours are over the limit of a billion edges");
    const rescaling by = rows.median_rescaling(kernel.length_power);
    row_matrix<float> x = rows.gather(rows.with_data(), by, run);
    const distinct_points copies = find_distinct(x, run);
    const Index size = copies.firsts.size();
    if (options.eigenvectors > 0) require_room_for_eigenvectors<float>(run.call, size, options.eigenvectors);
    graph.distinct.resize(size);
    for (Index i = 0; i < size; ++i) {
        graph.distinct[i] = rows.with_data()[copies.firsts[i]];
        if (copies.firsts[i] != i) x.row(i) = x.row(copies.firsts[i]);
    }
    x.conservativeResize(size, x.cols());
    const Index k = std::min<Index>(options.neighbors, size - 1);
    const auto found = knn::auto_index<float>(std::exchange(x, {}), {.threads = run.threads, .stop = run.stop})
                           .nearest_others(k, {.threads = run.threads, .progress = options.progress, .stop = run.stop});
    graph.weights = {by, k, kernel.width * by.scale * by.scale, Eigen::VectorXf::Zero(size)};
    for (Index i = 0; k > 0 && i < size; ++i) graph.weights.radii[i] = found.distances(i, k - 1);
    make_laplacian(symmetrize(found, graph.weights, copies.counts, run), rows.with_data(), copies, graph, basis, run);
}

/// Gives each copy of a point its node's row, divided by the root of their number, so that the columns stay
/// orthonormal.
inline void spread_over_copies(const row_matrix<float>& vectors, const row_list& nodes, const tall_matrix& factor) {
    for (Index first = 0, end = 0; first < nodes.size(); first = end) {
        while (end < nodes.size() && nodes[end] == nodes[first]) ++end;
        const float share = 1 / std::sqrt(static_cast<float>(end - first));
        for (Index row = first; row < end; ++row)
            Eigen::RowVectorXf::Map(factor.data(row), vectors.cols()) = share * vectors.row(nodes[first]);
    }
}

template <lazy>
shared_factors build_knn_graph(const feature_view& features, const any_kernel& kernel,
                               const knn_graph_options& options) {
    constexpr std::string_view call = "graphml::knn_graph";
    require_between(call, "neighbors", options.neighbors, 1, 1000);
    require_between(call, "eigenvectors", options.eigenvectors, 0, 2000);
    require_between(call, "width", kernel.width, 0, 1e300);
    const run_context run = context_of(call, options);
    const feature_rows rows(features, kernel.unit_length, run);
    rows.require_data(call);
    const Index size = rows.with_data().size();
    tall_matrix::require_room(call, size, std::min<Index>(options.eigenvectors, size));

    const auto basis = std::make_shared<basis_factors>();
    const auto graph = std::make_shared<neighbor_graph>();
    join_neighbors(rows, kernel, options, *graph, *basis, run);
    const int count = std::min(options.eigenvectors, static_cast<int>(graph->distinct.size()));
    basis->size = rows.size();
    basis->kernel = kernel;
    basis->graph = graph;
    basis->factor = std::make_shared<tall_matrix>(call, size, count);
    basis->mixing = identity_matrix(count);
    if (count > 0) {
        eigenpairs<float> pairs = lowest_eigenpairs(graph->laplacian, {.count = count,
                                                                       .upper_bound = 2,
                                                                       .seed = options.seed,
                                                                       .threads = options.threads,
                                                                       .progress = options.progress,
                                                                       .stop = options.stop});
        spread_over_copies(pairs.vectors, graph->nodes, *basis->factor);
        for (Index j = 0; j < count; ++j) pairs.values[j] = std::max(pairs.values[j], 0.0);
        basis->eigenvalues.swap(pairs.values);
        basis->converged = pairs.converged;
    }
    basis->id = hash_bytes(hash_of(hash_without_factor(*basis), graph->root_degrees), basis->factor->data(),
                           static_cast<std::size_t>(size * count) * sizeof(float));
    return basis;
}

} // namespace starling::graphml::detail
