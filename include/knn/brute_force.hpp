#pragma once

#include <knn/detail/query/checked_metric.hpp>
#include <knn/detail/query/checked_points.hpp>
#include <knn/detail/scan/scan_searcher.hpp>
#include <knn/index_queries.hpp>
#include <knn/metrics.hpp>
#include <knn/neighbors.hpp>
#include <knn/options.hpp>
#include <starling/matrix.hpp>

#include <Eigen/Core>

#include <memory>
#include <string_view>

namespace starling::knn {

/// Gives the same answers as a kd_tree by looking at every point, which is quicker where the points spread through many
/// dimensions. It keeps a copy of them. Its template arguments are a kd_tree's, and its queries those of index_queries.
template <real Scalar, int Dim = Eigen::Dynamic, class Metric = euclidean>
class brute_force
    : public index_queries<detail::scan_searcher<Scalar, detail::searcher_dimension<Scalar, Dim, Metric>::value,
                                                 detail::compiled_metric<Metric>>> {
    using searcher_type = detail::scan_searcher<Scalar, detail::searcher_dimension<Scalar, Dim, Metric>::value,
                                                detail::compiled_metric<Metric>>;
    static constexpr std::string_view call = "knn::brute_force";

public:
    /// Each row of `points` is a point.
    template <class Derived>
    explicit brute_force(const Eigen::DenseBase<Derived>& points, const index_options& options = {})
        : brute_force(points, detail::default_metric<Metric>(), options) {}

    /// The same with a metric, whose type is `Metric`.
    template <class Derived, policy_argument Given>
    brute_force(const Eigen::DenseBase<Derived>& points, const Given& metric, const index_options& options = {})
        : index_queries<searcher_type>(std::make_shared<const searcher_type>(detail::checked_points(
              call, detail::points_input<Scalar, Dim>(call, points, detail::embedding_for<Metric>, options).view(),
              detail::checked_metric<Metric>(metric), options))) {}
};

/// Deduces the number type and the dimension from the points.
template <class Derived>
brute_force(const Eigen::DenseBase<Derived>&, const index_options& = {})
    -> brute_force<scalar_for<Derived>, Derived::ColsAtCompileTime>;

/// Deduces the metric too.
template <class Derived, policy_argument Metric>
brute_force(const Eigen::DenseBase<Derived>&, const Metric&, const index_options& = {})
    -> brute_force<scalar_for<Derived, Metric>, Derived::ColsAtCompileTime, Metric>;

} // namespace starling::knn
