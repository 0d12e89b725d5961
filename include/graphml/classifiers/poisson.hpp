#pragma once

#include <graphml/classifiers/result.hpp>
#include <graphml/detail/input/checked_labels.hpp>
#include <graphml/knn_graph.hpp>

#include <Eigen/Core>

#include <stop_token>
#include <vector>

namespace starling::graphml {

/// The settings of `poisson`.
struct poisson_options {
    int max_rounds = 10'000;   ///< of conjugate gradients
    double tolerance = 1e-4;   ///< for each class's residual, as a share of its first
    int threads = 0;           ///< 0 is OpenMP's count. The result is the same for any count
    bool progress = false;     ///< to the sink, once the work has taken a second
    std::stop_token stop = {}; ///< ends the call with a stopped_error

    /// The classes' shares of all points, from the lowest class, in any unit. Each class's scores are multiplied by its
    /// share over its share of the labels. Empty if those are the same.
    std::vector<double> priors = {};
};

namespace detail {

template <lazy = void>
result run_poisson(const basis_factors& basis, const Eigen::VectorXi& labels, const poisson_options& options);

} // namespace detail

/// Poisson learning, by Calder, Cook, Thorpe and Slepcev, for one or two labels in a class. A label is a source in
/// (D - W) u = Y - mean Y, not a fixed value, which would be lost among so many points. `labels` is as for `mbo`.
template <class Derived>
[[nodiscard]] result poisson(const knn_graph& g, const Eigen::DenseBase<Derived>& labels,
                             const poisson_options& options = {}) {
    return detail::run_poisson(*factors_in(g), detail::checked_labels("graphml::poisson", labels, g.size()), options);
}

} // namespace starling::graphml

#ifndef STARLING_COMPILED
#include <graphml/detail/classifiers/poisson_solver.hpp>
#endif
