#pragma once

#include "formats/scenes/grid.hpp"

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace starling::cli {

/// Polygons, lines or points, with their attributes.
struct feature_layer {
    std::vector<std::string> files; ///< all that were read
    std::vector<std::string> attributes;
    std::vector<std::vector<std::string>> values; ///< for each feature and attribute; empty where there is none

    /// Calls `use(feature, pixel)` for each pixel whose centre lies in a polygon, and each that a point or line
    /// touches. A polygon that holds no centre gets the pixel at its middle. Throws if no feature meets the grid.
    std::function<void(const grid&, const std::function<void(std::size_t, std::size_t)>& use)> rasterize;
};

} // namespace starling::cli
