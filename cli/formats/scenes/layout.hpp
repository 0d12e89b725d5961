#pragma once

#include "formats/scenes/raster.hpp"

#include <optional>
#include <string>
#include <vector>

namespace starling::cli {

/// How the input's files make up one table, image or video.
struct scene_layout {
    std::vector<raster> parts; ///< each of frames x rows x columns x bands
    bool parts_are_bands = false;
    shape lengths; ///< of the label map: points; rows and columns; or frames, rows and columns
    grid place;

    [[nodiscard]] std::size_t points() const;
};

struct layout_options {
    std::optional<bool> bands_first = {}; ///< of an array whose format does not say
    bool image = false;                   ///< a matrix is a grey image, not a table
    std::string stack = {};               ///< "bands" or "frames"; empty to go by the files
    shape labels = {};                    ///< the shape of the labels, if they are an array
};

/// Bands on other grids are brought onto the finest.
scene_layout lay_out(std::vector<raster> files, const layout_options& options);

/// Whether two shapes differ only in axes of length 1.
bool same_lengths(shape a, shape b);

/// Leaves a raster as it is unless both it and the grid are placed, and differ.
void bring_onto(const grid& place, raster& r);

} // namespace starling::cli
