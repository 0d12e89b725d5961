#pragma once

#include <knn/metrics/metric.hpp>

#include <Eigen/Core>

namespace starling::knn {

/// The largest difference along any axis.
struct chebyshev {
    /// max(total, |a - b|).
    template <number_pack T>
    [[nodiscard]] T add(const T& total, const T& a, const T& b, Eigen::Index /*axis*/) const {
        return max(total, abs(a - b));
    }

    /// The total itself.
    template <number_pack T>
    [[nodiscard]] T distance(const T& total) const {
        return total;
    }

    /// The distance itself.
    [[nodiscard]] double total(double distance) const { return distance; }
};

} // namespace starling::knn
