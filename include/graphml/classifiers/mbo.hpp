#pragma once

#include <graphml/basis.hpp>
#include <graphml/classifiers/result.hpp>
#include <graphml/classifiers/scheme.hpp>
#include <graphml/detail/input/checked_labels.hpp>

#include <Eigen/Core>

#include <cstdint>
#include <stop_token>
#include <string_view>

namespace starling::graphml {

/// The settings of `mbo`.
struct mbo_options {
    double time_step = 0;    ///< how far labels diffuse in a round; 0 chooses by the eigenvalues
    double fidelity = 2;     ///< what the labelled points together weigh, against all points
    int max_rounds = 1000;   ///< 0 gives the start
    double tolerance = 1e-3; ///< a round that moves a smaller share of the points is the last
    graphml::scheme scheme = scheme::implicit_steps; ///< how it starts and steps
    std::uint64_t seed = 0;                          ///< for the random start of explicit steps
    int threads = 0;                                 ///< 0 is OpenMP's count. The result is the same for any count
    bool progress = false;                           ///< to the sink, once the work has taken a second
    std::stop_token stop = {};                       ///< ends the call with a stopped_error
};

namespace detail {

/// Fewer labels than these in the average class are few.
inline constexpr Index few_labels = 16;

template <lazy = void>
result run_mbo(const basis_factors& basis, const Eigen::VectorXi& labels, const mbo_options& options);

} // namespace detail

/// Spreads a few labels to all points by the Merriman-Bence-Osher scheme, which diffuses the classes' indicators u over
/// the graph and rounds them again. With Phi and lambda from the basis, the indicators Y of the labelled rows L, and
/// m = fidelity (1 + dt max lambda) N / |L|:
///
///     (I + dt diag(lambda) + m Phi_L^T Phi_L) a = Phi^T (u - g) + m Phi_L^T Y,   u <- the highest of Phi a in each row
///
/// g is what each class has gained in its share of the points since the start. Without this soft volume constraint,
/// the largest of some overlapping classes swallows the others.
///
/// It starts from ridge regression. On a `knn_graph` with few labels it also starts from Poisson learning, and keeps
/// the result with the lower normalised cut.
///
/// `labels` is a vector with a class from 0, or `unlabeled`, for each point. Classes keep their numbers.
template <basis Basis, class Derived>
[[nodiscard]] result mbo(const Basis& b, const Eigen::DenseBase<Derived>& labels, const mbo_options& options = {}) {
    constexpr std::string_view call = "graphml::mbo";
    const detail::shared_factors factors = detail::factors_of(call, b);
    return detail::run_mbo(*factors, detail::checked_labels(call, labels, factors->size), options);
}

} // namespace starling::graphml

#ifndef STARLING_COMPILED
#include <graphml/detail/classifiers/mbo_iteration.hpp>
#endif
