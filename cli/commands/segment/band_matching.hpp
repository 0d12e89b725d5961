#pragma once

#include "commands/segment/stored_model.hpp"
#include "formats/scenes/layout.hpp"

#include <cstddef>
#include <string>
#include <vector>

namespace starling::cli {

/// Refuses `bands` unless a model's `likely` order of them is their own.
void require_band_order(const segment_request& request, const std::vector<std::size_t>& bands,
                        const std::vector<Eigen::Index>& likely);

/// A scene's band for each of a model's columns. Unless the user has picked them, it must have the model's bands.
std::vector<std::size_t> bands_for(const stored_model& stored, const segment_request& request,
                                   const scene_layout& layout);

} // namespace starling::cli
