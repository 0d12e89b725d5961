#pragma once

#include <graphml/detail/bases/basis_factors.hpp>
#include <graphml/detail/bases/distinct_points.hpp>
#include <graphml/detail/bases/neighbor_weights.hpp>
#include <graphml/detail/numerics/sparse_product.hpp>
#include <knn/neighbors.hpp>

#include <Eigen/Core>
#include <Eigen/SparseCore>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <vector>

namespace starling::graphml::detail {

/// A graph whose nodes are the distinct points. Copies would be each other's only neighbours, and split it.
struct neighbor_graph {
    neighbor_weights weights;
    row_list distinct; ///< the first point of each set of copies, in the order of the features
    row_list nodes;    ///< of each row of the basis; they rise
    Eigen::VectorXf root_degrees;
    sparse_matrix<float> laplacian; ///< I - D^-1/2 W D^-1/2
};

struct edge {
    int to;
    float weight;

    bool operator<(const edge& other) const { return to < other.to; }
};

/// The edges of point i lie from `starts[i]` up to `ends[i]`, in the order of their targets.
struct adjacency_lists {
    Eigen::VectorXi starts;
    Eigen::VectorXi ends;
    std::vector<edge> edges;
};

/// W = (A + A^T) / 2, where A holds the weights of each point to its neighbours, times the root of the product of their
/// numbers of copies.
template <lazy = void>
adjacency_lists symmetrize(const knn::neighbors<float>& found, const neighbor_weights& weight, const row_list& copies,
                           const run_context& run) {
    const auto size = static_cast<int>(found.size());
    const auto k = static_cast<int>(weight.neighbors);
    Eigen::VectorXi counts = Eigen::VectorXi::Constant(size, k);
    for (Index n = 0; n < found.indices.size(); ++n) ++counts[found.indices.data()[n]];
    std::exclusive_scan(counts.data(), counts.data() + size, counts.data(), 0);
    adjacency_lists w{counts, counts, std::vector<edge>(static_cast<std::size_t>(2 * found.indices.size()))};
    edge* const edges = w.edges.data();
    for (int i = 0; i < size; ++i) {
        throw_if_stopped(run.call, run.stop);
        for (int n = 0; n < k; ++n) {
            const auto j = static_cast<int>(found.indices(i, n));
            const double both = std::sqrt(static_cast<double>(copies[i]) * copies[j]);
            const auto half = static_cast<float>(both * weight(weight.radii[i], j, found.distances(i, n)) / 2);
            edges[w.ends[i]++] = {j, half};
            edges[w.ends[j]++] = {i, half};
        }
    }
    for (int i = 0; i < size; ++i) {
        throw_if_stopped(run.call, run.stop);
        std::sort(edges + w.starts[i], edges + w.ends[i]);
        int last = w.starts[i];
        for (int n = last + 1; n < w.ends[i]; ++n) {
            if (edges[n].to == edges[last].to) {
                edges[last].weight += edges[n].weight;
            } else {
                edges[++last] = edges[n];
            }
        }
        if (k > 0) w.ends[i] = last + 1;
    }
    return w;
}

/// Numbers the nodes breadth first, so that neighbours lie close together in memory, and makes the Laplacian. Sets the
/// basis's points and components. `copies` gives the adjacency list of each of the points `with_data`.
template <lazy = void>
void make_laplacian(const adjacency_lists& w, const row_list& with_data, const distinct_points& copies,
                    neighbor_graph& graph, basis_factors& basis, const run_context& run) {
    const auto size = static_cast<int>(copies.counts.size());
    const edge* const edges = w.edges.data();
    basis.points.resize(with_data.size());
    basis.components.resize(with_data.size());
    graph.nodes.resize(with_data.size());
    row_list next_row(size); // of each list
    graph.root_degrees.resize(size);
    row_list order(size);
    row_list node_of = row_list::Constant(size, -1);
    int numbered = 0;
    const auto number = [&](int list) {
        if (node_of[list] < 0) order[node_of[list] = numbered++] = list;
    };
    Index entries = size;
    for (int node = 0, unseen = 0, component = -1, rows = 0; node < size; ++node) {
        throw_if_stopped(run.call, run.stop);
        if (node == numbered) ++component;
        while (node == numbered) number(unseen++); // NOLINT(bugprone-infinite-loop): it counts `numbered`
        const int list = order[node];
        float degree = 0;
        for (int n = w.starts[list]; n < w.ends[list]; ++n, ++entries) {
            number(edges[n].to);
            degree += edges[n].weight;
        }
        next_row[list] = rows;
        std::fill_n(&basis.components[rows], copies.counts[list], component);
        std::fill_n(&graph.nodes[rows], copies.counts[list], node);
        rows += copies.counts[list];
        graph.root_degrees[node] = size > 1 ? std::sqrt(degree) : 1;
    }
    for (Index i = 0; i < with_data.size(); ++i) basis.points[next_row[copies.number_of[i]]++] = with_data[i];

    graph.laplacian.resize(size, size);
    graph.laplacian.reserve(entries);
    std::vector<edge> row;
    for (int node = 0; node < size; ++node) {
        throw_if_stopped(run.call, run.stop);
        row.clear();
        row.push_back({node, size > 1 ? 1.F : 0.F});
        for (int n = w.starts[order[node]]; n < w.ends[order[node]]; ++n) {
            const int other = node_of[edges[n].to];
            row.push_back({other, -edges[n].weight / (graph.root_degrees[node] * graph.root_degrees[other])});
        }
        std::sort(row.data(), row.data() + row.size());
        graph.laplacian.startVec(node);
        for (const edge& e : row) graph.laplacian.insertBack(node, e.to) = e.weight;
    }
    graph.laplacian.finalize();
}

} // namespace starling::graphml::detail
