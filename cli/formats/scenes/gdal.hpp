#pragma once

#include "formats/scenes/array_file.hpp"
#include "formats/scenes/class_array.hpp"
#include "formats/scenes/features.hpp"
#include "formats/scenes/raster.hpp"

#include <starling/support/mapped_file.hpp>

#include <cstdint>
#include <map>
#include <string>

// GDAL and its hundred libraries take a tenth of a second to load, so the code that uses it, in cli/gdal, is a module
// that is loaded when a file needs it.
namespace starling::cli {

enum class map_format : std::uint8_t { geotiff, envi, png };

struct map_image {
    const class_array* numbers; ///< frames x rows x columns
    grid place;
    std::map<int, std::string> names;
    std::function<color(int)> color_of;
};

using file_opener = std::function<support::mapped_file(const std::string&)>;

struct gdal_module {
    /// GeoTIFF, PNG, JPEG or JPEG 2000. `as_labels` keeps the places in a palette, rather than its colours.
    raster (*read_image)(const support::mapped_file& file, bool as_labels);

    /// `unpack` opens the data if the header says that they are compressed.
    raster (*read_envi)(const support::mapped_file& header, support::mapped_file data, const file_opener& unpack);

    /// HDF5, netCDF or MATLAB 7.3.
    array_file (*open_arrays)(const support::mapped_file& file);

    /// GeoJSON, a shapefile or a GeoPackage. `layer` may be empty if there is one.
    feature_layer (*read_features)(const support::mapped_file& file, const std::string& layer);

    /// The bytes of a map's files, by their role: "data", "header" and "sidecar".
    std::map<std::string, std::string> (*encode)(map_format format, const map_image& image);
};

/// Loads the module, or throws an error that names the file which needs it.
const gdal_module& gdal(const std::string& needed_by);

} // namespace starling::cli
