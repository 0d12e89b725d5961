#pragma once

#include <graphml/classifiers/result.hpp>
#include <graphml/detail/input/feature_view.hpp>

#include <Eigen/Core>

#include <functional>
#include <memory>
#include <utility>

namespace starling::graphml {

/// Some points, made from any matrix with one in each row. It takes over a temporary matrix. Of any other it is a
/// view, which must last until its source is read again.
struct point_block {
    detail::feature_view view;

    template <class Derived>
    point_block(const Eigen::DenseBase<Derived>& points) // NOLINT(google-explicit-constructor)
        : view(detail::view_of("graphml::point_block", points)) {}

    template <class Derived>
    point_block(Eigen::PlainObjectBase<Derived>&& points) { // NOLINT(google-explicit-constructor)
        const auto kept = std::make_shared<const Derived>(std::move(std::move(points).derived()));
        view = detail::view_of("graphml::point_block", *kept);
        view.evaluated = kept;
    }

    /// For the library's own use.
    explicit point_block(detail::feature_view points) : view(std::move(points)) {}
};

/// Points that need not fit in memory. Any of them may be asked for, from one thread, in whole lines if they are an
/// image. `fit` goes through them two or three times, and a model once.
struct point_source {
    Eigen::Index rows = 0;
    Eigen::Index columns = 0;
    std::function<point_block(Eigen::Index first, Eigen::Index count)> read = {};

    /// The same points' classes, or `unlabeled`. Empty if there are no labels.
    std::function<Eigen::VectorXi(Eigen::Index first, Eigen::Index count)> labels = {};
};

/// Is given the labels and scores of the points from `first` on, block by block, in order.
using result_sink = std::function<void(Eigen::Index first, const result& block)>;

namespace detail {

/// `labels` is null if there are none, and must outlive the source.
inline point_source source_of(const feature_view& features, const Eigen::VectorXi* labels) {
    point_source source{features.rows, features.columns, [features](Index first, Index count) {
                            return point_block(features.middle_rows(first, count));
                        }};
    if (labels != nullptr)
        source.labels = [labels](Index first, Index count) { return Eigen::VectorXi(labels->segment(first, count)); };
    return source;
}

} // namespace detail

} // namespace starling::graphml
