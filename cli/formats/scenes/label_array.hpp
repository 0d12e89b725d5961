#pragma once

#include "formats/scenes/label_map.hpp"

namespace starling::cli {

/// Labels that are an array or an image of class numbers. One that is placed is brought onto the scene's grid.
label_map read_label_array(raster r, const scene_layout& scene, const label_options& options);

/// These columns of a table, with NaN for what is missing.
raster raster_of(const table& t, const std::vector<std::size_t>& columns);

} // namespace starling::cli
