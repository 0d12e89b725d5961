#pragma once

#include "formats/scenes/gdal.hpp"
#include "gdal/dataset.hpp"

// The module's functions, which `gdal_module` describes.
namespace starling::cli {

raster read_image(const support::mapped_file& file, bool as_labels);
raster read_envi(const support::mapped_file& header, support::mapped_file data, const file_opener& unpack);
array_file open_arrays(const support::mapped_file& file);
feature_layer read_features(const support::mapped_file& file, const std::string& layer);
std::map<std::string, std::string> encode_map(map_format format, const map_image& image);

/// An image whose tiles these drivers will read. `data` has been opened by them.
raster tiled_image(const gdal_file& source, const std::vector<const char*>& drivers, GDALDataset& data);

} // namespace starling::cli
