#pragma once

#include <graphml/basis.hpp>
#include <graphml/chebyshev.hpp>
#include <graphml/detail/factored_basis.hpp>
#include <graphml/detail/feature_rows.hpp>
#include <graphml/detail/neighbor_graph.hpp>
#include <graphml/kernels/kernel.hpp>
#include <knn/auto_index.hpp>
#include <starling/detail/compiled.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <limits>
#include <memory>
#include <string_view>
#include <utility>

namespace starling::graphml {

struct knn_graph_options {
    int neighbors = 10;
    int eigenvectors = 50; ///< `poisson` needs none
    std::uint64_t seed = 0;
    int threads = 0;       ///< 0 is OpenMP's count. The basis is the same for any count
    bool progress = false; ///< on standard error, once the work has taken a second
};

class knn_graph;

namespace detail {
inline const neighbor_graph& graph_in(const knn_graph& g);
} // namespace detail

/// The lowest eigenpairs of the sparse graph that joins each point to its exact nearest neighbours. It follows thin,
/// curved classes that landmarks would blur, but finding the neighbours can take time quadratic in the points.
class knn_graph : public detail::factored_basis {
public:
    /// Each row of `features` is a point. One that is not finite has no data, and is left out. A kernel's width of 0
    /// follows each point's distance to its neighbours.
    template <class Derived>
    explicit knn_graph(const Eigen::DenseBase<Derived>& features, const knn_graph_options& options = {})
        : knn_graph(features, cosine{}, options) {}

    template <class Derived, class Kernel>
    knn_graph(const Eigen::DenseBase<Derived>& features, const Kernel& weight, const knn_graph_options& options = {})
        : knn_graph(build(detail::feature_rows(call, features, std::same_as<Kernel, cosine>,
                                               support::thread_count(call, options.threads)),
                          options, std::same_as<Kernel, cosine>, width_of(weight))) {}

    /// How many separate parts the graph has. A part without a label cannot be given one.
    [[nodiscard]] Eigen::Index components() const { return graph_->components.maxCoeff() + 1; }

    /// Whether the eigenvectors met their tolerance.
    [[nodiscard]] bool converged() const { return converged_; }

private:
    friend const detail::neighbor_graph& detail::graph_in(const knn_graph& g);

    static constexpr std::string_view call = "graphml::knn_graph";

    struct draft {
        detail::factors data;
        std::shared_ptr<const detail::neighbor_graph> graph;
        bool converged = true;
    };

    template <class Kernel>
    static double width_of([[maybe_unused]] const Kernel& weight) {
        static_assert(detail::radial<Kernel>, "graphml: a knn_graph takes only the kernels cosine and gaussian");
        if constexpr (detail::radial<Kernel>) return weight.width;
        return 0;
    }

    explicit knn_graph(draft&& d)
        : factored_basis(std::move(d.data)), graph_(std::move(d.graph)), converged_(d.converged) {}

    template <detail::lazy = void>
    static detail::neighbor_graph connect(const detail::feature_rows& rows, const knn_graph_options& options,
                                          double width) {
        const Eigen::Index size = rows.kept().size();
        const Eigen::Index k = std::min<Eigen::Index>(options.neighbors, size - 1);
        support::require(k > 0, call, ": only 1 point has data, and a graph needs 2");
        support::require(size * (2 * k + 1) <= std::numeric_limits<int>::max(), call, ": ", size, " points with ", k,
                         " neighbours are over the limit of a billion edges");
        const detail::frame f = rows.natural_frame();
        const int threads = support::thread_count(call, options.threads);
        const knn::auto_index<float> index(rows.gather(rows.kept(), f, threads), {.threads = threads});
        const auto found = index.nearest_others(k, {.threads = threads, .progress = options.progress});
        return detail::graph_of(detail::weights_of(found, width * f.scale * f.scale), rows.kept());
    }

    template <detail::lazy = void>
    static draft build(const detail::feature_rows& rows, const knn_graph_options& options, bool unit_length,
                       double width) {
        support::require_between(call, "neighbors", options.neighbors, 1, 1000);
        support::require_between(call, "eigenvectors", options.eigenvectors, 0, 2000);
        support::require_between(call, "width", width, 0, 1e300);
        rows.require_some(call);
        detail::tall_matrix::require_room(call, rows.kept().size(), options.eigenvectors);
        const auto graph = std::make_shared<const detail::neighbor_graph>(connect(rows, options, width));
        const int count = std::min(options.eigenvectors, static_cast<int>(graph->points.size()));
        draft d{{rows.total(),
                 graph->points,
                 detail::tall_matrix(call, graph->points.size(), count),
                 Eigen::MatrixXd::Identity(count, count),
                 {},
                 unit_length,
                 graph->components},
                graph};
        if (count == 0) return d;
        const auto pairs = lowest_eigenpairs(graph->laplacian, {.count = count,
                                                                .upper_bound = 2,
                                                                .seed = options.seed,
                                                                .threads = options.threads,
                                                                .progress = options.progress});
        d.data.factor.view() = pairs.vectors;
        d.data.eigenvalues = pairs.values.cwiseMax(0);
        d.converged = pairs.converged;
        return d;
    }

    std::shared_ptr<const detail::neighbor_graph> graph_;
    bool converged_;
};

inline const detail::neighbor_graph& detail::graph_in(const knn_graph& g) {
    return *g.graph_;
}

} // namespace starling::graphml
