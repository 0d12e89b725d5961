#pragma once

#include <knn/detail/query/trigonometry.hpp>
#include <knn/metrics/euclidean.hpp>
#include <knn/metrics/metric.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

namespace starling::knn {

/// The shortest way over a sphere, between points of two columns: longitude, then latitude, in degrees. A longitude
/// wraps, and a latitude lies from -90 to 90. The index must be of doubles.
///
/// An index stores each point as a unit vector, and the calls below are on those: |a - b| = 2 sin(angle / 2).
struct great_circle final {
    /// Of the sphere, in the unit that distances are to have. Without one they are angles in degrees.
    std::optional<double> radius = {};

    /// The distance between opposite points, which no other exceeds.
    [[nodiscard]] double half_turn() const { return radius ? std::numbers::pi * *radius : 180; }

    /// total + (a - b)^2.
    template <number_pack T>
    [[nodiscard]] T add(const T& total, const T& a, const T& b, Eigen::Index axis) const {
        return euclidean{}.add(total, a, b, axis);
    }

    /// The arc over a chord whose square is the total.
    template <number_pack T>
    [[nodiscard]] T distance(const T& total) const {
        return detail::half_turns_of_squared_chord(total) * T(half_turn());
    }

    /// The square of an arc's chord. It only bounds a search, so the last bits of std::sin change no answer.
    [[nodiscard]] double total(double distance) const {
        const double chord = 2 * std::sin(std::min(distance / half_turn(), 1.0) * (std::numbers::pi / 2));
        return chord * chord;
    }
};

} // namespace starling::knn
