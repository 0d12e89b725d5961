#pragma once

#include "commands/segment.hpp"
#include "formats/scenes/label_map.hpp"
#include "formats/scenes/scene.hpp"

#include <graphml/classifiers/result.hpp>

#include <Eigen/Core>

namespace starling::cli {

/// Makes the features and the basis, and runs the method. It takes the points so as to change them in place, and to
/// free them early. The result counts classes from 0.
graphml::result classify(const segment_request& request, scene points, const label_map& given);

} // namespace starling::cli
