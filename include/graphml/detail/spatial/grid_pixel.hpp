#pragma once

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <limits>

// The graph that joins each pixel to the four beside it.
namespace starling::graphml::detail {

/// A pixel's class and edges. Images lie one below the other, with no edge between them.
struct grid_pixel {
    static constexpr int no_data = -1;
    static constexpr int no_class = -2; ///< in a part of the neighbour graph that holds no label
    static constexpr float no_edge = std::numeric_limits<float>::infinity();

    int code = no_data;     ///< its class's place among the classes
    float votes = 1;        ///< what that class weighs
    int previous = no_data; ///< the code from the last round of the scheme, which has one more vote
    float left = no_edge;   ///< the squared distance of its features to those of that neighbour
    float up = no_edge;
};

/// An edge whose squared distance is q weighs range^2 exp(-max(q - median, 0) / spread). So classes spread about
/// `range` pixels within a field, and hardly across its boundary.
struct spatial_weights {
    double range = 0;
    float median = 0;
    float spread = 1;

    [[nodiscard]] float operator()(float square) const {
        const float excess = std::max(square - median, 0.F) / spread;
        return excess < 15 ? static_cast<float>(range * range) * std::exp(-excess) : 0;
    }

    /// Beyond this many pixels, a vote counts for less than e^-6 of itself.
    [[nodiscard]] Eigen::Index halo() const { return static_cast<Eigen::Index>(std::ceil(6 * range)); }
};

inline constexpr double max_spatial_range = 20;

} // namespace starling::graphml::detail
