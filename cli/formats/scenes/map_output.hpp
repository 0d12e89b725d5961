#pragma once

#include "formats/outputs.hpp"
#include "formats/scenes/label_map.hpp"

#include <string>
#include <vector>

namespace starling::cli {

/// The files that `write_label_map` may write. Throws if it cannot write such labels under this name.
std::vector<std::string> label_map_files(const std::string& path, const scene_layout& scene, const label_map& given);

/// Writes GeoTIFF, ENVI, PNG, .npy or CSV, by the name's ending. An empty path is standard output. A table's CSV has a
/// `heading` if one is given, or if its classes are not the map's numbers.
void write_label_map(outputs& out, const std::string& path, const label_map& map, const shape& lengths,
                     const grid& place, const std::string& heading);

} // namespace starling::cli
