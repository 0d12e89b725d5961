#pragma once

#include <knn/detail/query/checked_metric.hpp>
#include <knn/detail/query/checked_points.hpp>
#include <knn/detail/runtime/auto_searcher.hpp>
#include <knn/index_queries.hpp>
#include <knn/metrics.hpp>
#include <knn/neighbors.hpp>
#include <knn/options.hpp>
#include <starling/matrix.hpp>

#include <Eigen/Core>

#include <memory>
#include <string_view>

namespace starling::knn {

/// A kd_tree or a brute_force, whichever suits the points: it builds the tree and tries a few queries on it. What
/// matters is how many dimensions the points really fill, not how many columns they have. Its template arguments are a
/// kd_tree's, and its queries those of index_queries.
template <real Scalar, int Dim = Eigen::Dynamic, class Metric = euclidean>
class auto_index
    : public index_queries<detail::auto_searcher<Scalar, detail::searcher_dimension<Scalar, Dim, Metric>::value,
                                                 detail::compiled_metric<Metric>>> {
    using searcher_type = detail::auto_searcher<Scalar, detail::searcher_dimension<Scalar, Dim, Metric>::value,
                                                detail::compiled_metric<Metric>>;
    static constexpr std::string_view call = "knn::auto_index";

public:
    /// Each row of `points` is a point.
    template <class Derived>
    explicit auto_index(const Eigen::DenseBase<Derived>& points, const index_options& options = {})
        : auto_index(points, detail::default_metric<Metric>(), options) {}

    /// The same with a metric, whose type is `Metric`.
    template <class Derived, policy_argument Given>
    auto_index(const Eigen::DenseBase<Derived>& points, const Given& metric, const index_options& options = {})
        : index_queries<searcher_type>(std::make_shared<const searcher_type>(detail::checked_points(
              call, detail::points_input<Scalar, Dim>(call, points, detail::embedding_for<Metric>, options).view(),
              detail::checked_metric<Metric>(metric), options))) {}

    /// Whether it chose the tree.
    [[nodiscard]] bool is_tree() const { return this->searcher().is_tree(); }
};

/// Deduces the number type and the dimension from the points.
template <class Derived>
auto_index(const Eigen::DenseBase<Derived>&, const index_options& = {})
    -> auto_index<scalar_for<Derived>, Derived::ColsAtCompileTime>;

/// Deduces the metric too.
template <class Derived, policy_argument Metric>
auto_index(const Eigen::DenseBase<Derived>&, const Metric&, const index_options& = {})
    -> auto_index<scalar_for<Derived, Metric>, Derived::ColsAtCompileTime, Metric>;

} // namespace starling::knn
