#pragma once

#include <graphml/basis.hpp>
#include <graphml/classifiers/result.hpp>
#include <graphml/classifiers/scheme.hpp>
#include <graphml/detail/classifiers/class_means.hpp>
#include <graphml/detail/input/feature_view.hpp>

#include <Eigen/Core>

#include <cstdint>
#include <stop_token>
#include <string_view>

namespace starling::graphml {

/// The settings of `mumford_shah`.
struct mumford_shah_options {
    int classes = 0;         ///< it must be given
    double time_step = 0;    ///< how far labels diffuse in a round; 0 chooses by the eigenvalues
    double fidelity = 1;     ///< the weight of a point's distance to a class's mean
    int max_rounds = 1000;   ///< 0 gives the start
    double tolerance = 1e-4; ///< a round that moves a smaller share of the points is the last
    graphml::scheme scheme = scheme::implicit_steps; ///< how it starts and steps
    std::uint64_t seed = 0;                          ///< for the start
    int threads = 0;                                 ///< 0 is OpenMP's count. The result is the same for any count
    bool progress = false;                           ///< to the sink, once the work has taken a second
    std::stop_token stop = {};                       ///< ends the call with a stopped_error
};

namespace detail {

template <lazy = void>
result run_mumford_shah(const basis_factors& basis, const feature_view& features, const mumford_shah_options& options,
                        last_round& last);

} // namespace detail

/// Splits the points into classes, numbered from 0, without any label. It is MBO for the piecewise-constant
/// Mumford-Shah energy: short borders in the graph, and points near their class's mean c. With v the variance between
/// the means of the k-means that it starts from:
///
///     u <- the highest in each row of   Phi diag(1 / (1 + dt lambda)) Phi^T (u - mean u) - fidelity |x - c|^2 / v
///
/// `features` has a row for each point, and is usually what the basis was made of.
template <basis Basis, class Derived>
[[nodiscard]] result mumford_shah(const Basis& b, const Eigen::DenseBase<Derived>& features,
                                  const mumford_shah_options& options) {
    constexpr std::string_view call = "graphml::mumford_shah";
    detail::last_round last;
    return detail::run_mumford_shah(*detail::factors_of(call, b), detail::view_of(call, features), options, last);
}

} // namespace starling::graphml

#ifndef STARLING_COMPILED
#include <graphml/detail/classifiers/mumford_shah_iteration.hpp>
#endif
