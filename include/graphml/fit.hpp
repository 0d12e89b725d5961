#pragma once

#include <graphml/classifiers/result.hpp>
#include <graphml/detail/input/checked_labels.hpp>
#include <graphml/detail/input/feature_view.hpp>
#include <graphml/fill_values.hpp>
#include <graphml/image_shape.hpp>
#include <graphml/kinds.hpp>
#include <graphml/model.hpp>
#include <graphml/point_source.hpp>
#include <starling/error.hpp>

#include <Eigen/Core>

#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace starling::graphml {

/// The settings of `fit`, which chooses those that are left empty.
struct fit_options {
    int classes = 0;        ///< how many to find, if there are no labels
    image_shape image = {}; ///< of the points, if they are pixels

    /// What the caller has already taken from each column, to keep its digits in a float. The model takes points from
    /// which nothing has been taken.
    Eigen::RowVectorXd origin = {};

    /// A pixel of an image has no data if one of its numbers is among these.
    std::vector<double> fill_values{customary_fill_values.begin(), customary_fill_values.end()};

    std::optional<int> patch = {};            ///< each pixel becomes the mean of a square of this side; no patches
    std::optional<double> spatial = {};       ///< how many pixels far a class spreads within a field; 0 ignores place
    std::optional<scaling_kind> scaling = {}; ///< by the labels; none without them
    std::optional<kernel_kind> kernel = {};   ///< by the labels, or tempered_cosine for what looks like spectra
    std::optional<double> width = {};         ///< of the kernel; from the data
    bool learn_metric =
        true; ///< try a `learned_metric`, if there are labels, and neither a width nor the graph is asked for

    std::optional<basis_kind> basis = {};   ///< by the labels; Nystrom's without them
    std::optional<int> landmarks = {};      ///< of the Nystrom basis; 200, or up to 1,000 for many labels
    std::optional<int> neighbors = {};      ///< in the graph; 10
    std::optional<int> eigenvectors = {};   ///< of the graph; 50
    std::optional<method_kind> method = {}; ///< by the labels; MBO without them

    int suggest = 0; ///< how many points to suggest for labelling next

    std::uint64_t seed = 0;    ///< for every step
    int threads = 0;           ///< 0 is OpenMP's count. The result is the same for any count
    bool progress = false;     ///< to the sink, once a step has taken a second
    std::stop_token stop = {}; ///< ends the call with a stopped_error
};

/// The result for the points that were given, and a model for others.
struct fit_result : result {
    graphml::model model;                     ///< it also tells what was chosen
    Eigen::Index components = 1;              ///< of the graph. One without a given label stays `unlabeled`
    Eigen::VectorX<Eigen::Index> suggestions; ///< the points whose labels would teach the most, the best first
};

/// No point has data, or none of those with a label.
class no_data_error : public argument_error {
public:
    no_data_error(const std::string& message, bool only_labels) : argument_error(message), only_labels_(only_labels) {}

    /// Whether other points have data.
    [[nodiscard]] bool concerns_only_labels() const { return only_labels_; }

private:
    bool only_labels_;
};

namespace detail {

template <lazy = void>
fit_result run_fit(const point_source& source, const result_sink& sink, const fit_options& options);

inline constexpr std::string_view fit_call = "graphml::fit";

} // namespace detail

/// Gives every point a class, from the few that have one in `labels`: it prepares the features, builds a basis and runs
/// a classifier, as `starling segment` does. Each row of `features` is a point, and has no data if it is not finite.
/// `labels` is a vector with a class from 0, or `unlabeled`, for each.
template <class Derived, class Labels>
[[nodiscard]] fit_result fit(const Eigen::DenseBase<Derived>& features, const Eigen::DenseBase<Labels>& labels,
                             const fit_options& options = {}) {
    const Eigen::VectorXi given = detail::checked_labels(detail::fit_call, labels, features.rows());
    return detail::run_fit(detail::source_of(detail::view_of(detail::fit_call, features), &given), {}, options);
}

/// Splits the points into `options.classes` classes, numbered from 0, without any label.
template <class Derived>
[[nodiscard]] fit_result fit(const Eigen::DenseBase<Derived>& features, const fit_options& options) {
    return detail::run_fit(detail::source_of(detail::view_of(detail::fit_call, features), nullptr), {}, options);
}

/// The same for points that are read block by block, with or without labels. The labels and scores go to the sink, or
/// if that is empty into the result. With a sink, the memory does not grow with the points.
template <detail::lazy = void>
fit_result fit(const point_source& source, const result_sink& sink, const fit_options& options = {}) {
    return detail::run_fit(source, sink, options);
}

} // namespace starling::graphml

#ifndef STARLING_COMPILED
#include <graphml/detail/fit/pipeline.hpp>
#endif
