#pragma once

#include "formats/scenes/envi.hpp"
#include "formats/outputs.hpp"
#include "formats/scenes/raster.hpp"

#include <Eigen/Core>

#include <string>
#include <vector>

// A class for each point of a scene, where 0 is none.
namespace starling::cli {

/// Whether two shapes differ only in axes of length 1.
bool same_lengths(shape a, shape b);

/// Such as "row,column".
std::string place_names(const shape& lengths);

/// Such as "3,14", for the point with this number.
std::string place_of(std::size_t point, const shape& lengths);

/// The labels of a scene with these `lengths`. Those of one frame stand for the first of a video. A table headed
/// by `place_names` and "class" lists labelled points.
Eigen::VectorXi read_label_map(const raster& r, const shape& lengths);

/// The files that `write_label_map` would write. Throws if that cannot be done for this name, shape or highest class.
std::vector<std::string> label_map_files(const std::string& path, const shape& lengths, int highest);

/// Writes .npy, ENVI or CSV. An empty path is standard output.
void write_label_map(outputs& out, const std::string& path, const Eigen::VectorXi& labels, const shape& lengths,
                     const envi_extras& extras);

} // namespace starling::cli
