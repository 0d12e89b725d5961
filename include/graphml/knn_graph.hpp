#pragma once

#include <graphml/basis.hpp>
#include <graphml/chebyshev.hpp>
#include <graphml/detail/bases/any_kernel.hpp>
#include <graphml/detail/input/feature_view.hpp>
#include <graphml/kernels/kernel.hpp>

#include <Eigen/Core>

#include <cstdint>
#include <stop_token>

namespace starling::graphml {

/// The settings of a `knn_graph`.
struct knn_graph_options {
    int neighbors = 10;        ///< of each point
    int eigenvectors = 50;     ///< `poisson` needs none
    std::uint64_t seed = 0;    ///< for the eigensolver
    int threads = 0;           ///< 0 is OpenMP's count. The basis is the same for any count
    bool progress = false;     ///< to the sink, once the work has taken a second
    std::stop_token stop = {}; ///< ends the construction with a stopped_error
};

namespace detail {

template <lazy = void>
shared_factors build_knn_graph(const feature_view& features, const any_kernel& kernel,
                               const knn_graph_options& options);

} // namespace detail

/// The lowest eigenpairs of the sparse graph that joins each point to its exact nearest neighbours. It follows thin,
/// curved classes that landmarks would blur, but finding the neighbours can take time quadratic in the points.
class knn_graph : public factored_basis {
public:
    /// Each row of `features` is a point. One that is not finite has no data, and is left out.
    template <class Derived>
    explicit knn_graph(const Eigen::DenseBase<Derived>& features, const knn_graph_options& options = {})
        : knn_graph(features, cosine{}, options) {}

    /// With a `built_in_kernel`. A width of 0 follows each point's distance to its neighbours.
    template <class Derived, class Kernel>
    knn_graph(const Eigen::DenseBase<Derived>& features, const Kernel& weight, const knn_graph_options& options = {})
        : factored_basis(
              detail::build_knn_graph(detail::view_of("graphml::knn_graph", features), checked(weight), options)) {}

    /// How many connected components the graph has. One without a label cannot be given one.
    [[nodiscard]] Eigen::Index components() const { return factors_in(*this)->component_count(); }

    /// Whether the eigenvectors met their tolerance.
    [[nodiscard]] bool converged() const { return factors_in(*this)->converged; }

private:
    template <class Kernel>
    static detail::any_kernel checked([[maybe_unused]] const Kernel& weight) {
        static_assert(built_in_kernel<Kernel>, "graphml: a knn_graph takes only the kernels cosine and gaussian");
        if constexpr (built_in_kernel<Kernel>) return detail::erase_kernel(weight);
        return {};
    }
};

} // namespace starling::graphml

#ifndef STARLING_COMPILED
#include <graphml/detail/bases/graph_factors.hpp>
#endif
