#pragma once

#include "formats/scenes/raster.hpp"

#include <starling/matrix.hpp>

#include <string>
#include <vector>

namespace starling::cli {

/// The points of a table, an image or a video.
struct scene {
    shape lengths;              ///< of all axes but the bands: points; rows and columns; or frames, rows and columns
    row_matrix<float> features; ///< the points, with the last axis changing fastest; NaN where there is no data
    bool is_picture = false;
};

/// Makes a raster into frames x rows x columns x bands, and returns the lengths that its label map has. A matrix is a
/// table with a point in each row, unless `is_image`.
shape arrange(raster& r, bool is_image);

/// Joins arranged rasters of one shape. `bands` are numbers and ranges such as 3-9; with none, all good bands are read.
scene read_scene(const std::vector<raster>& frames, const shape& lengths, const std::vector<std::string>& bands,
                 int threads);

} // namespace starling::cli
