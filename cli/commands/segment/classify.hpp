#pragma once

#include "commands/segment.hpp"
#include "formats/scenes/label_map.hpp"
#include "formats/scenes/scene.hpp"

#include <graphml/classifiers/result.hpp>

namespace starling::cli {

/// Calls graphml::fit as the flags say, and tells the user of its outcome. It takes the points so that they can be
/// changed in place, and freed early. The result counts classes from 0.
graphml::result classify(const segment_request& request, scene points, const label_map& given);

} // namespace starling::cli
