#pragma once

#include "commands/segment/stored_model.hpp"
#include "formats/scenes/layout.hpp"

#include <cstddef>
#include <string>
#include <vector>

namespace starling::cli {

/// The names of the input's files without their folders, if they are its bands.
std::vector<std::string> band_files(const segment_request& request, const scene_layout& layout);

/// A scene's band for each of a model's columns. Unless the user has picked them, it must have the model's bands.
std::vector<std::size_t> bands_for(const stored_model& stored, const segment_request& request,
                                   const scene_layout& layout);

} // namespace starling::cli
