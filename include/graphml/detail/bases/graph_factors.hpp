#pragma once

#include <graphml/chebyshev.hpp>
#include <graphml/detail/bases/content_hash.hpp>
#include <graphml/detail/bases/explicit_eigenvectors.hpp>
#include <graphml/detail/bases/neighbor_graph.hpp>
#include <graphml/detail/bases/tall_matrix.hpp>
#include <graphml/detail/input/feature_rows.hpp>
#include <graphml/knn_graph.hpp>
#include <knn/auto_index.hpp>

#include <algorithm>
#include <cstddef>
#include <limits>
#include <memory>
#include <string_view>

namespace starling::graphml::detail {

/// Finds each point's neighbours, and sets `weights` by them.
template <lazy = void>
adjacency_lists join_neighbors(const feature_rows& rows, double width, const knn_graph_options& options,
                               neighbor_weights& weights, const run_context& run) {
    const Index size = rows.with_data().size();
    const Index k = std::min<Index>(options.neighbors, size - 1);
    require(k > 0, run.call, ": only 1 point has data, and a graph needs 2");
    require(size * (2 * k + 1) <= std::numeric_limits<int>::max(), run.call, ": ", size, " points with ", k,
            " neighbours are over the limit of a billion edges");
    const rescaling by = rows.median_rescaling();
    const knn::auto_index<float> index(rows.gather(rows.with_data(), by, run),
                                       {.threads = run.threads, .stop = run.stop});
    const auto found =
        index.nearest_others(k, {.threads = run.threads, .progress = options.progress, .stop = run.stop});
    weights = {by, k, width * by.scale * by.scale, Eigen::VectorXf(size)};
    for (Index i = 0; i < size; ++i) weights.radii[i] = found.distances(i, k - 1);
    return symmetrize(found, weights, run);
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
    const int count = std::min(options.eigenvectors, static_cast<int>(size));
    tall_matrix::require_room(call, size, count);

    const auto basis = std::make_shared<basis_factors>();
    const auto graph = std::make_shared<neighbor_graph>();
    make_laplacian(join_neighbors(rows, kernel.width, options, graph->weights, run), rows.with_data(), *graph, *basis,
                   run);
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
        std::copy_n(pairs.vectors.data(), pairs.vectors.size(), basis->factor->data());
        for (Index j = 0; j < count; ++j) pairs.values[j] = std::max(pairs.values[j], 0.0);
        basis->eigenvalues.swap(pairs.values);
        basis->converged = pairs.converged;
    }
    basis->id = hash_bytes(hash_of(hash_without_factor(*basis), graph->root_degrees), basis->factor->data(),
                           static_cast<std::size_t>(size * count) * sizeof(float));
    return basis;
}

} // namespace starling::graphml::detail
