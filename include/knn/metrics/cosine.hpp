#pragma once

#include <knn/metrics/euclidean.hpp>
#include <knn/metrics/metric.hpp>

#include <Eigen/Core>

namespace starling::knn {

/// 1 - cos(angle between two vectors), from 0 to 2. A row of zeros has no direction, and counts as a row without data.
///
/// An index stores each point as a unit vector, and the calls below are on those: 1 - cos(angle) = |a - b|^2 / 2.
struct cosine final {
    /// total + (a - b)^2.
    template <number_pack T>
    [[nodiscard]] T add(const T& total, const T& a, const T& b, Eigen::Index axis) const {
        return euclidean{}.add(total, a, b, axis);
    }

    /// Half the total, and at most 2.
    template <number_pack T>
    [[nodiscard]] T distance(const T& total) const {
        return min(total * T(0.5), T(2));
    }

    /// Twice the distance.
    [[nodiscard]] double total(double distance) const { return 2 * distance; }
};

} // namespace starling::knn
