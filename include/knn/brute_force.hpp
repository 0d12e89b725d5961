#pragma once

#include <knn/detail/scan/engine.hpp>
#include <knn/detail/searchable.hpp>
#include <knn/metrics.hpp>
#include <knn/neighbors.hpp>
#include <knn/options.hpp>
#include <starling/matrix.hpp>

#include <Eigen/Core>

#include <concepts>
#include <string_view>

namespace starling::knn {

/// Gives the same answers as a kd_tree by looking at every point, which is quicker where the points spread through many
/// dimensions. It keeps a copy of them. Its queries are those of detail::searchable.
template <real Scalar, int Dim = Eigen::Dynamic, metric Metric = euclidean>
class brute_force : public detail::searchable<detail::scan_engine<Scalar, Dim, Metric>> {
    using base = detail::searchable<detail::scan_engine<Scalar, Dim, Metric>>;
    static constexpr std::string_view call = "knn::brute_force";

public:
    /// Each row of `points` is a point.
    template <class Derived>
    explicit brute_force(const Eigen::DenseBase<Derived>& points, const index_options& options = {})
        : brute_force(points, Metric{}, options) {}

    template <class Derived, std::same_as<Metric> Same>
    brute_force(const Eigen::DenseBase<Derived>& points, const Same& metric, const index_options& options = {})
        : base(detail::scan_engine(detail::checked_points<Scalar, Dim, Metric>(call, points, metric, options.threads,
                                                                               options.skip_missing))) {}
};

template <class Derived>
brute_force(const Eigen::DenseBase<Derived>&, const index_options& = {})
    -> brute_force<detail::scalar_for<Derived>, Derived::ColsAtCompileTime>;

template <class Derived, metric Metric>
brute_force(const Eigen::DenseBase<Derived>&, const Metric&, const index_options& = {})
    -> brute_force<detail::scalar_for<Derived>, Derived::ColsAtCompileTime, Metric>;

} // namespace starling::knn
