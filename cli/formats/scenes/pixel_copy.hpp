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

/// Decodes the pixels from `first` up to `end` of a raster of frames x rows x columns x bands into rows of `width`
/// floats, with NaN for what has no data. They are whole lines, or lie in one. Little of the file is in memory at a
/// time.
void copy_pixels(const raster& r, const std::vector<band_route>& routes, std::size_t first, std::size_t end, float* to,
                 std::size_t width, int threads);

} // namespace starling::cli
