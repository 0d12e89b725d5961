#pragma once

#include "formats/scenes/grid.hpp"

#include <ogr_geometry.h>

#include <cstddef>
#include <functional>

namespace starling::cli {

/// Calls `use` with each pixel that a shape covers, as `feature_layer::rasterize` says, and returns whether there is
/// one. The shape's coordinates are columns and rows.
bool burn(OGRGeometry& whole, const grid& place, const std::function<void(std::size_t)>& use);

} // namespace starling::cli
