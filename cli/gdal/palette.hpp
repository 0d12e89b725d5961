#pragma once

#include "formats/scenes/raster.hpp"

#include <gdal_priv.h>

namespace starling::cli {

/// Makes the tiles of an image with a palette give its colours or, `as_labels`, its classes.
void apply_palette(raster& r, GDALDataset& data, bool as_labels);

} // namespace starling::cli
