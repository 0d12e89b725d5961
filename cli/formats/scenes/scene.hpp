#pragma once

#include "formats/scenes/layout.hpp"

#include <starling/matrix.hpp>

#include <Eigen/Core>

#include <string>
#include <vector>

namespace starling::cli {

/// The points of a table, an image or a video.
struct scene {
    shape lengths;              ///< of all axes but the bands: points; rows and columns; or frames, rows and columns
    row_matrix<float> features; ///< the points, with the last axis changing fastest; a row of NaN has no data

    /// What has been taken from each feature, so that a float holds the digits that differ. It is 0 but for such
    /// columns of a table as Unix times.
    Eigen::RowVectorXd origin;
};

/// `bands` are numbers and ranges such as 3-9; with none, all good bands are read.
scene read_scene(const scene_layout& layout, const std::vector<std::string>& bands, int threads);

} // namespace starling::cli
