#pragma once

#include <graphml/classifiers/result.hpp>
#include <graphml/detail/input/checked_labels.hpp>

#include <Eigen/Core>

namespace starling::graphml {

namespace detail {

template <lazy = void>
Eigen::VectorX<Index> choose_by_scores(const result& found, const Eigen::VectorXi& labels, Index count);

} // namespace detail

/// Up to `count` points, of those without one in `labels`, whose label would teach the most. It is the rule of
/// `fit_options::suggest`, on a graph of the points' scores, since a result does not have their features.
template <class Derived>
[[nodiscard]] Eigen::VectorX<Eigen::Index> worth_labeling(const result& found, const Eigen::DenseBase<Derived>& labels,
                                                          Eigen::Index count) {
    return detail::choose_by_scores(
        found, detail::checked_labels("graphml::worth_labeling", labels, found.scores.rows()), count);
}

} // namespace starling::graphml

#ifndef STARLING_COMPILED
#include <graphml/detail/classifiers/model_change.hpp>
#endif
