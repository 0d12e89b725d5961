#pragma once

#include <knn/detail/either_engine.hpp>
#include <knn/detail/searchable.hpp>
#include <knn/metrics.hpp>
#include <knn/neighbors.hpp>
#include <knn/options.hpp>
#include <starling/matrix.hpp>

#include <Eigen/Core>

#include <concepts>
#include <string_view>

namespace starling::knn {

/// A kd_tree or a brute_force, whichever suits the points: it builds the tree and tries a few queries on it. What
/// matters is how many dimensions the points really fill, not how many columns they have.
template <real Scalar, int Dim = Eigen::Dynamic, metric Metric = euclidean>
class auto_index : public detail::searchable<detail::either_engine<Scalar, Dim, Metric>> {
    using base = detail::searchable<detail::either_engine<Scalar, Dim, Metric>>;
    static constexpr std::string_view call = "knn::auto_index";

public:
    /// Each row of `points` is a point.
    template <class Derived>
    explicit auto_index(const Eigen::DenseBase<Derived>& points, const index_options& options = {})
        : auto_index(points, Metric{}, options) {}

    template <class Derived, std::same_as<Metric> Same>
    auto_index(const Eigen::DenseBase<Derived>& points, const Same& metric, const index_options& options = {})
        : base(detail::better_engine(detail::checked_points<Scalar, Dim, Metric>(call, points, metric, options.threads,
                                                                                 options.skip_missing))) {}

    [[nodiscard]] bool is_tree() const { return this->engine().chosen.index() == 0; }
};

template <class Derived>
auto_index(const Eigen::DenseBase<Derived>&, const index_options& = {})
    -> auto_index<detail::scalar_for<Derived>, Derived::ColsAtCompileTime>;

template <class Derived, metric Metric>
auto_index(const Eigen::DenseBase<Derived>&, const Metric&, const index_options& = {})
    -> auto_index<detail::scalar_for<Derived>, Derived::ColsAtCompileTime, Metric>;

} // namespace starling::knn
