#pragma once

#include <knn/detail/query/chord_metric.hpp>
#include <knn/detail/query/points.hpp>
#include <knn/metrics/euclidean.hpp>
#include <knn/metrics/metric.hpp>
#include <knn/metrics/minkowski.hpp>
#include <starling/support/require.hpp>

#include <concepts>
#include <cstddef>
#include <cstdlib>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

// Checks a user's metric when it is compiled, and adapts it to an index's points.
namespace starling::knn::detail {

template <class>
inline constexpr bool always_false = false;

/// The metric that an index is compiled with. A wrong one is replaced, so that checked_metric's error is the only one.
template <class Metric>
using compiled_metric =
    std::conditional_t<on_unit_vectors<Metric>, chord_metric, std::conditional_t<metric<Metric>, Metric, euclidean>>;

/// A copy of `given`, or one compiler error that names the first thing that it lacks.
template <class Metric, class Given>
compiled_metric<Metric> checked_metric([[maybe_unused]] const Given& given) {
    if constexpr (!has_add<Given>) {
        static_assert(always_false<Given>, "knn: a metric needs T add(T total, T a, T b, Index axis) const, for any T");
    } else if constexpr (!has_distance<Given>) {
        static_assert(always_false<Given>, "knn: a metric needs T distance(T total) const, for any T");
    } else if constexpr (!has_total<Given>) {
        static_assert(always_false<Given>, "knn: a metric needs double total(double distance) const");
    } else if constexpr (!std::copyable<Given>) {
        static_assert(always_false<Given>, "knn: a metric must be copyable, so no member may be const or a reference");
    } else if constexpr (!std::same_as<Given, Metric>) {
        static_assert(always_false<Given>, "knn: name this metric's type as the index's third template argument");
    } else {
        return compiled_metric<Metric>(given);
    }
    std::abort();
}

/// The metric of an index that is given none.
template <class Metric>
Metric default_metric() {
    if constexpr (requires { Metric(); }) {
        return Metric();
    } else {
        constexpr bool has_another_error = !metric<Metric>;
        static_assert(has_another_error, "knn: this metric has no default; pass one as the second argument");
        std::abort();
    }
}

/// The sizes of a periodic box, and none for any other metric.
template <metric Metric>
std::span<const double> periods_of([[maybe_unused]] const Metric& metric) {
    if constexpr (periodic_metric<Metric>) return metric.sizes();
    return {};
}

/// The metric as an index uses it. A periodic box gets a size for each axis, rounded as the coordinates are.
template <real Scalar, metric Metric>
Metric adapted_metric(std::string_view call, const Metric& metric, std::size_t dimension) {
    if constexpr (periodic_metric<Metric>) {
        const std::vector<double>& given = metric.sizes();
        require(given.size() == 1 || given.size() == dimension, call, ": the periodic box has ", given.size(),
                " sizes, but the points have ", dimension, " columns");
        std::vector<double> sizes(dimension);
        for (std::size_t axis = 0; axis < dimension; ++axis) sizes[axis] = rounded<Scalar>(given[axis % given.size()]);
        if constexpr (std::same_as<Metric, minkowski>) {
            return minkowski(metric.p(), periodic_box(std::move(sizes)));
        } else {
            return periodic_box(std::move(sizes));
        }
    } else {
        return metric;
    }
}

} // namespace starling::knn::detail
