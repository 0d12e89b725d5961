#pragma once

#include <graphml/detail/feature_rows.hpp>
#include <graphml/detail/sparse_product.hpp>
#include <knn/neighbors.hpp>
#include <starling/detail/compiled.hpp>

#include <Eigen/Core>
#include <Eigen/SparseCore>

#include <algorithm>
#include <cmath>
#include <vector>

namespace starling::graphml::detail {

/// A graph whose nodes are numbered breadth first, so that neighbours lie close together in memory.
struct neighbor_graph {
    row_list points;            ///< of each node
    Eigen::VectorXi components; ///< the connected part of each node
    Eigen::VectorXf root_degrees;
    sparse_matrix<float> laplacian; ///< I - D^-1/2 W D^-1/2
};

/// W = (A + A^T) / 2, where A_ij = exp(-|x_i - x_j|^2 / width) for the neighbours j of i. A width of 0 means r_i r_j /
/// 4, with r a point's distance to its farthest neighbour (Zelnik-Manor and Perona).
template <lazy = void>
sparse_matrix<float> weights_of(const knn::neighbors<float>& found, double width) {
    const Index size = found.indices.rows();
    const Index k = found.indices.cols();
    std::vector<Eigen::Triplet<float>> entries;
    entries.reserve(static_cast<std::size_t>(2 * size * k));
    for (int i = 0; i < size; ++i) {
        const double reach = found.distances(i, k - 1);
        for (Index j = 0; j < k; ++j) {
            // A neighbour among its own copies has no reach at all.
            const double other = std::max<double>(found.distances(found.indices(i, j), k - 1), reach / 4);
            const double own = width > 0 ? width : reach * other / 4;
            const double square = std::pow(double{found.distances(i, j)}, 2);
            const auto half = static_cast<float>(std::exp(-std::min(square > 0 ? square / own : 0, 30.0)) / 2);
            entries.emplace_back(i, static_cast<int>(found.indices(i, j)), half);
            entries.emplace_back(static_cast<int>(found.indices(i, j)), i, half);
        }
    }
    sparse_matrix<float> weights(size, size);
    weights.setFromTriplets(entries.begin(), entries.end());
    return weights;
}

/// `points` holds the point of each row of the weights.
template <lazy = void>
neighbor_graph graph_of(const sparse_matrix<float>& weights, const row_list& points) {
    using entries = sparse_matrix<float>::InnerIterator;
    const Index size = weights.rows();
    neighbor_graph graph{row_list(size), Eigen::VectorXi(size), Eigen::VectorXf(size),
                         sparse_matrix<float>(size, size)};
    row_list order(size);
    row_list node_of = row_list::Constant(size, -1);
    int numbered = 0;
    const auto number = [&](int row) {
        if (node_of[row] < 0) order[node_of[row] = numbered++] = row;
    };
    for (int node = 0, unseen = 0, component = -1; node < size; ++node) {
        if (node == numbered) ++component;
        while (node == numbered) number(unseen++); // NOLINT(bugprone-infinite-loop): it counts `numbered`
        for (entries e(weights, order[node]); e; ++e) number(e.index());
        graph.points[node] = points[order[node]];
        graph.components[node] = component;
        graph.root_degrees[node] = std::sqrt(weights.row(order[node]).sum());
    }

    graph.laplacian.reserve(weights.nonZeros() + size);
    std::vector<std::pair<int, float>> row;
    for (int node = 0; node < size; ++node) {
        row.assign({{node, 1.F}});
        for (entries e(weights, order[node]); e; ++e) {
            const int other = node_of[e.index()];
            row.emplace_back(other, -e.value() / (graph.root_degrees[node] * graph.root_degrees[other]));
        }
        std::ranges::sort(row);
        graph.laplacian.startVec(node);
        for (const auto& [other, value] : row) graph.laplacian.insertBack(node, other) = value;
    }
    graph.laplacian.finalize();
    return graph;
}

} // namespace starling::graphml::detail
