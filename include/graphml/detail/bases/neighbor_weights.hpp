#pragma once

#include <graphml/detail/input/rescaling.hpp>
#include <graphml/detail/run_context.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>

namespace starling::graphml::detail {

/// The weight of a point x to each of its k nearest neighbours z is exp(-|x - z|^2 / width). A width of 0 means
/// r(x) r(z) / 4, where r is the distance to the k-th neighbour (local scaling, by Zelnik-Manor and Perona).
struct neighbor_weights {
    rescaling coordinates;
    Index neighbors = 0;
    double width = 0;      ///< in those coordinates
    Eigen::VectorXf radii; ///< r of each distinct point, in the order of the features

    /// For a point whose r is `radius`, and its neighbour z.
    [[nodiscard]] double operator()(double radius, Index z, double distance) const {
        const double local = width > 0 ? width : radius * std::max<double>(radii[z], radius / 4) / 4;
        const double square = distance * distance;
        return std::exp(-std::min(square > 0 ? square / local : 0, 30.0));
    }
};

} // namespace starling::graphml::detail
