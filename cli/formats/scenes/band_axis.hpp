#pragma once

#include "formats/scenes/raster.hpp"

namespace starling::cli {

/// Whether the first of an array's last three axes is more like its bands than the last is.
///
/// The middle axis runs across the image either way, and the other that does so resembles it in two measures of the
/// steps between neighbours: their median size, and how far their signs agree from one pixel to the next, as they do
/// along a spectrum. Where the values do not tell, the lengths do.
bool bands_seem_first(const raster& r);

} // namespace starling::cli
