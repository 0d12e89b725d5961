#pragma once

#include <starling/detail/mapped_file.hpp>
#include <starling/detail/stored_array.hpp>

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace starling::cli {

using shape = std::vector<std::size_t>;

/// Such as "145 x 145 x 200".
std::string text_of(std::span<const std::size_t> lengths);

/// An array from a file, whatever its format. In an image the axes are rows, columns and bands.
struct raster {
    std::string name;
    detail::stored_array array;
    std::optional<detail::mapped_file> mapped = {}; ///< the file, if the array lies in it
    std::vector<std::string> files = {};            ///< all that were read

    bool is_image = false;   ///< whether the format says what the axes are
    bool is_picture = false; ///< black is then a colour
    bool was_folded = false; ///< from a list of pixels that runs down the columns
    bool is_text = false;

    std::vector<std::size_t> bad_bands = {}; ///< in ascending order
    std::optional<double> ignored = {};      ///< the value that stands for no data
    std::vector<bool> transparent = {};      ///< for each pixel of a picture

    std::vector<std::string> column_names = {};
    std::vector<std::string> class_names = {}; ///< from class 0
    std::string georeference = {};             ///< lines of an ENVI header
};

struct raster_options {
    bool as_labels = false; ///< a picture's pixel is then its place in the palette, or its grey level as it was stored
    bool header = false;    ///< this and the columns are for a CSV
    std::vector<std::string> columns = {};
};

/// Reads ENVI, .npy, .mat, PNG or CSV. "FILE.mat:NAME" picks an array.
raster read_raster(const std::string& name, const raster_options& options);

} // namespace starling::cli
