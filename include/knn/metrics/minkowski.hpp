#pragma once

#include <knn/metrics/metric.hpp>
#include <knn/metrics/periodic_box.hpp>
#include <starling/support/require.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <utility>
#include <vector>

namespace starling::knn {

/// The p-norm (sum |a - b|^p)^(1/p), for any p from 1 to infinity, in open space or in a periodic box. Where
/// `manhattan`, `euclidean`, `chebyshev` or `periodic_box` serves, that is much quicker.
class minkowski {
public:
    /// Throws argument_error for a p below 1.
    explicit minkowski(double p, periodic_box box = periodic_box(std::numeric_limits<double>::infinity()))
        : p_(p), box_(std::move(box)) {
        support::require_setting(p >= 1, "knn::minkowski", "p", p, " gives no norm; use 1 or more");
    }

    /// The exponent.
    [[nodiscard]] double p() const { return p_; }

    /// The sizes of its box, which are infinite if it has none.
    [[nodiscard]] const std::vector<double>& sizes() const { return box_.sizes(); }

    /// The norm with one more axis: m (1 + (s / m)^p)^(1/p), where m is the larger of the total and the gap, and s the
    /// smaller. Unlike a sum of powers, this neither overflows nor magnifies the gap's rounding.
    template <number_pack T>
    [[nodiscard]] [[gnu::noinline]] T add(const T& total, const T& a, const T& b, Eigen::Index axis) const {
        const T gap = box_.gap(a, b, axis);
        if (p_ == 1) return total + gap;
        if (std::isinf(p_)) return max(total, gap);
        return T::of_lanes(
            [&](std::size_t lane) { return static_cast<decltype(gap[0])>(norm(total[lane], gap[lane])); });
    }

    /// The total itself.
    template <number_pack T>
    [[nodiscard]] T distance(const T& total) const {
        return total;
    }

    /// The distance itself.
    [[nodiscard]] double total(double distance) const { return distance; }

private:
    [[nodiscard]] [[gnu::noinline]] double norm(double a, double b) const {
        const auto [smaller, larger] = std::minmax(a, b);
        if (!(smaller > 0) || std::isinf(larger)) return larger;
        return larger * std::pow(1 + std::pow(smaller / larger, p_), 1 / p_);
    }

    double p_;
    periodic_box box_;
};

namespace detail {

/// A metric with a box whose opposite faces are joined, and the `sizes()` of that.
template <class Metric>
concept periodic_metric = std::same_as<Metric, periodic_box> || std::same_as<Metric, minkowski>;

} // namespace detail

} // namespace starling::knn
