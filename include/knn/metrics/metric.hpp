#pragma once

#include <starling/detail/simd/pack.hpp>

#include <Eigen/Core>

#include <concepts>

namespace starling::knn {
namespace detail {

using namespace starling::detail;
using namespace starling::support;

template <class T>
concept numbers = requires(T t) { max(t + t, abs(t - t) * t); };

} // namespace detail

/// A distance that is totalled axis by axis, starting from 0:
///   add(total, a, b, axis)   the total with one more axis; it never falls as a and b move apart
///   distance(total)          the distance that a finished total stands for
///   total(distance)          the reverse, for a double
/// The first two are templates. They are given packs of numbers, which have + - * abs min max sqrt and T(number).
template <class Metric>
concept metric = std::copyable<Metric> && requires(const Metric m, detail::simd::pack<double> t, Eigen::Index axis) {
    { m.add(t, t, t, axis) } -> std::same_as<decltype(t)>;
    { m.distance(t) } -> std::same_as<decltype(t)>;
    { m.total(1.0) } -> std::same_as<double>;
};

} // namespace starling::knn
