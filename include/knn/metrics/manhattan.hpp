#pragma once

#include <knn/metrics/metric.hpp>

#include <Eigen/Core>

namespace starling::knn {

/// The sum of the differences along the axes.
struct manhattan {
    /// total + |a - b|.
    template <number_pack T>
    [[nodiscard]] T add(const T& total, const T& a, const T& b, Eigen::Index /*axis*/) const {
        return total + abs(a - b);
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
