#pragma once

#include <knn/metrics/metric.hpp>

#include <Eigen/Core>

namespace starling::knn {

/// The length of the straight line.
struct euclidean {
    /// total + (a - b)^2.
    template <number_pack T>
    [[nodiscard]] T add(const T& total, const T& a, const T& b, Eigen::Index /*axis*/) const {
        return total + (a - b) * (a - b);
    }

    /// The square root of the total.
    template <number_pack T>
    [[nodiscard]] T distance(const T& total) const {
        return sqrt(total);
    }

    /// The square of the distance.
    [[nodiscard]] double total(double distance) const { return distance * distance; }
};

} // namespace starling::knn
