#pragma once

#include <graphml/classifiers/result.hpp>
#include <graphml/detail/input/checked_labels.hpp>

#include <Eigen/Core>

namespace starling::graphml {

namespace detail {

template <lazy = void>
Eigen::VectorX<Index> sample_by_margin(const result& found, const Eigen::VectorXi& labels, Index count);

} // namespace detail

/// Up to `count` points, of those without one in `labels`, whose label would teach the most. This is margin sampling:
/// it takes those whose two best classes score most alike. Each pair of classes gets its turn, and of points with equal
/// scores only one is listed.
template <class Derived>
[[nodiscard]] Eigen::VectorX<Eigen::Index> worth_labeling(const result& found, const Eigen::DenseBase<Derived>& labels,
                                                          Eigen::Index count) {
    return detail::sample_by_margin(
        found, detail::checked_labels("graphml::worth_labeling", labels, found.scores.rows()), count);
}

} // namespace starling::graphml

#ifndef STARLING_COMPILED
#include <graphml/detail/classifiers/margin_sampling.hpp>
#endif
