#pragma once

#include "formats/scenes/raster.hpp"

#include <gdal_priv.h>

#include <cstddef>
#include <optional>
#include <string>

// What the named axes of a netCDF variable say about its image.
namespace starling::cli {

struct map_axes {
    std::size_t y = 0;
    std::size_t x = 0;
};

/// What the file as a whole says.
struct array_origin {
    bool is_gdal = false;  ///< which wrote it
    std::string transform; ///< six numbers, as GDAL and rioxarray note them for a grid that coordinates cannot describe
};

std::optional<map_axes> map_axes_of(const GDALMDArray& variable);

bool has_same_axes(const GDALMDArray& a, const GDALMDArray& b);

/// Such as the latitude of each pixel, or the bounds of each cell.
bool holds_coordinates(const GDALMDArray& variable);

/// Orders the axes of the variable's raster as frames, rows, columns and bands, and finds its grid. The rows stay as
/// they are stored, which is how NumPy shows them, unless it was GDAL that turned them over.
void place_image(raster& r, const GDALMDArray& variable, map_axes axes, const array_origin& origin);

} // namespace starling::cli
