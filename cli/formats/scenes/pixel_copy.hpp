#pragma once

#include "formats/scenes/raster.hpp"

#include <cstddef>
#include <vector>

namespace starling::cli {

/// Where a file's band goes among the features, and how.
struct band_route {
    std::size_t band = 0;
    std::size_t column = 0;
    band_coding coding;
};

/// Decodes a raster of frames x rows x columns x bands into rows of `width` floats, one for each pixel, with NaN for
/// what has no data. Little of the file is in memory at a time.
void copy_pixels(const raster& r, const std::vector<band_route>& routes, float* to, std::size_t width, int threads);

} // namespace starling::cli
