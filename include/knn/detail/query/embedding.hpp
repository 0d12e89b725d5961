#pragma once

#include <knn/detail/query/trigonometry.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

namespace starling::knn::detail {

/// How a point that the user gives becomes the one that is stored or searched for.
enum class embedding : std::uint8_t {
    none,               ///< as it is
    direction,          ///< divided by its length
    longitude_latitude, ///< two angles in degrees, as a unit vector of three coordinates
};

/// The coordinates that are stored for a point of so many columns.
constexpr std::size_t embedded_dimension(embedding kind, std::size_t columns) {
    return kind == embedding::longitude_latitude ? 3 : columns;
}

/// The reverse.
constexpr std::size_t given_columns(embedding kind, std::size_t dimension) {
    return kind == embedding::longitude_latitude ? 2 : dimension;
}

/// Dividing by the largest coordinate first avoids overflow and underflow, and gives exact multiples the same result.
inline bool embed_direction(std::span<double> point) {
    double largest = 0;
    for (const double x : point) {
        if (!std::isfinite(x)) return false;
        largest = std::max(largest, std::abs(x));
    }
    if (largest == 0) return false;
    double squares = 0;
    for (double& x : point) {
        x /= largest;
        squares += unfused_product(x, x);
    }
    const double length = std::sqrt(squares);
    for (double& x : point) x /= length;
    return true;
}

inline bool embed_longitude_latitude(std::span<double> point) {
    if (!std::isfinite(point[0]) || !(std::abs(point[1]) <= 90)) return false;
    const sine_cosine longitude = sine_cosine_of_degrees(point[0]);
    const sine_cosine latitude = sine_cosine_of_degrees(point[1]);
    point[0] = latitude.cosine * longitude.cosine;
    point[1] = latitude.cosine * longitude.sine;
    point[2] = latitude.sine;
    return true;
}

/// Replaces the columns at the start of `point`, which has the embedded dimension, by their unit vector. If they have
/// none, it leaves them and returns false. `kind` is not `none`.
inline bool embed(embedding kind, std::span<double> point) {
    return kind == embedding::direction ? embed_direction(point) : embed_longitude_latitude(point);
}

} // namespace starling::knn::detail
