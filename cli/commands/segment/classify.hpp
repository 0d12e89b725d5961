#pragma once

#include "commands/segment.hpp"
#include "formats/scenes/scene.hpp"

#include <graphml/classifiers/result.hpp>

#include <Eigen/Core>

namespace starling::cli {

/// Makes the features and the basis, and runs the method. It takes the points so as to change them in place, and to
/// free them early. `labels` are the library's, from 0.
graphml::result classify(const segment_request& request, scene points, const Eigen::VectorXi& labels);

} // namespace starling::cli
