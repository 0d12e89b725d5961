#pragma once

#include "formats/scenes/features.hpp"
#include "formats/scenes/raster.hpp"
#include "formats/tables/table.hpp"

#include <string>
#include <variant>
#include <vector>

namespace starling::cli {

/// Shapes, and a row of attributes for each.
struct shape_table {
    feature_layer layer;
    table attributes;
};

/// What a file that `segment` reads may hold.
using scene_source = std::variant<raster, table, shape_table>;

/// Knows a format by its content, and ENVI by its header. "FILE:NAME" picks an array or a layer.
scene_source open_source(const std::string& name, const table_options& options);

/// All that were read.
std::vector<std::string> files_of(const scene_source& opened);

} // namespace starling::cli
