#pragma once

#include <starling/detail/simd/pack.hpp>
#include <starling/support/require.hpp>

#include <Eigen/Core>

#include <concepts>

namespace starling::knn {
namespace detail {

using namespace starling::detail;
using namespace starling::support;

template <class Metric>
concept has_add = requires(const Metric m, simd::pack<double> t, Eigen::Index axis) {
    { m.add(t, t, t, axis) } -> std::same_as<decltype(t)>;
};

template <class Metric>
concept has_distance = requires(const Metric m, simd::pack<double> t) {
    { m.distance(t) } -> std::same_as<decltype(t)>;
};

template <class Metric>
concept has_total = requires(const Metric m) {
    { m.total(1.0) } -> std::same_as<double>;
};

} // namespace detail

/// Several numbers at once, as a metric is given them. They have + - * / abs min max sqrt and T(number).
template <class T>
concept number_pack = requires(T t) { max(t + t, abs(t - t) * t); };

/// A distance that is totalled axis by axis, starting from 0:
/// - `add(total, a, b, axis)` is the total with one more axis, which never falls as a and b move apart;
/// - `distance(total)` is the distance that a finished total stands for;
/// - `total(distance)` is the reverse, for a double.
///
/// The first two are templates over a number_pack.
template <class Metric>
concept metric =
    std::copyable<Metric> && detail::has_add<Metric> && detail::has_distance<Metric> && detail::has_total<Metric>;

} // namespace starling::knn
