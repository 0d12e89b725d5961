#pragma once

#include <graphml/classifiers/result.hpp>
#include <graphml/detail/input/checked_labels.hpp>

#include <Eigen/Core>

#include <string_view>
#include <vector>

namespace starling::graphml {

/// The settings of `score`.
struct score_options {
    /// Whether the found classes are clusters, numbered from 0. They are then first paired with the true classes, one
    /// to one, so that the most points agree.
    bool match_classes = false;
};

/// How one true class was found.
struct class_agreement {
    int label = 0;            ///< the true class
    int found_as = unlabeled; ///< the found class that stands for it, if any does
    Eigen::Index right = 0;   ///< how many of its points got that
    Eigen::Index size = 0;    ///< how many of its points were scored
};

/// An entry of a confusion matrix.
struct confusion_entry {
    int truth = 0;          ///< a true class
    int found = 0;          ///< a found class, by its own number, or `unlabeled`
    Eigen::Index count = 0; ///< how many points have both
};

/// How well found labels agree with true ones.
struct agreement {
    Eigen::Index right = 0; ///< how many points got their true class
    Eigen::Index size = 0;  ///< how many were scored
    double accuracy = 0;    ///< right / size; NaN if none was scored
    double kappa = 0;       ///< Cohen's: (accuracy - p) / (1 - p), where p is the accuracy by chance; NaN likewise
    std::vector<class_agreement> classes;   ///< from the lowest true class
    std::vector<confusion_entry> confusion; ///< the entries that are not 0, by true class and then by found class
};

namespace detail {

/// `given` is null if no labels were.
template <lazy = void>
agreement compare_labels(const Eigen::VectorXi& found, const Eigen::VectorXi& truth, const Eigen::VectorXi* given,
                         const score_options& options);

inline constexpr std::string_view score_call = "graphml::score";

} // namespace detail

/// Compares two vectors of labels, over the points that have a true class. One that was left `unlabeled` is wrong.
template <class Found, class Truth>
[[nodiscard]] agreement score(const Eigen::DenseBase<Found>& found, const Eigen::DenseBase<Truth>& truth,
                              const score_options& options = {}) {
    return detail::compare_labels(detail::checked_labels(detail::score_call, found, found.size()),
                                  detail::checked_labels(detail::score_call, truth, found.size()), nullptr, options);
}

/// The same without the points that have a label in `given`, since the classifier was told those.
template <class Found, class Truth, class Given>
[[nodiscard]] agreement score(const Eigen::DenseBase<Found>& found, const Eigen::DenseBase<Truth>& truth,
                              const Eigen::DenseBase<Given>& given, const score_options& options = {}) {
    const Eigen::VectorXi told = detail::checked_labels(detail::score_call, given, found.size());
    return detail::compare_labels(detail::checked_labels(detail::score_call, found, found.size()),
                                  detail::checked_labels(detail::score_call, truth, found.size()), &told, options);
}

} // namespace starling::graphml

#ifndef STARLING_COMPILED
#include <graphml/detail/scoring/comparison.hpp>
#endif
