#pragma once

#include "commands/segment.hpp"
#include "commands/segment/stored_model.hpp"
#include "formats/scenes/label_map.hpp"
#include "formats/scenes/scene_reader.hpp"

#include <cstddef>
#include <optional>
#include <vector>

namespace starling::cli {

struct segment_input {
    scene_reader points;
    std::vector<std::size_t> bands; ///< as they were asked for, which for a model is the order of its columns
    label_map labels;               ///< all 0 if none are given
    std::optional<stored_model> model;
    std::optional<label_map> truth;
    std::string heading; ///< of the input's column of classes, if it has one
};

/// Everything that can be refused is refused here, before the long work.
segment_input read_input(const segment_request& request);

} // namespace starling::cli
