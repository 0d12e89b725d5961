#pragma once

#include "formats/scenes/legend.hpp"

#include <gdal_priv.h>

#include <map>
#include <string>

// GDAL keeps category names beside a GeoTIFF or a PNG, where they are soon lost, and ENVI cannot spell every name. So
// our maps also hold them as JSON in an item of metadata.
namespace starling::cli {

/// One of the few items that GDAL writes into a PNG.
inline constexpr const char* legend_item = "Comment";

struct stored_legend {
    legend classes;
    std::map<int, int> numbers; ///< the class of each place in a palette, where the two differ
};

stored_legend read_legend(GDALDataset& data);

std::string legend_text(const std::map<int, std::string>& names, const std::map<int, int>& numbers);

/// The name of a class without one, where a format needs it.
std::string default_class_name(int number);

} // namespace starling::cli
