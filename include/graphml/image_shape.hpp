#pragma once

#include <Eigen/Core>

namespace starling::graphml {

/// The rows of a matrix are the pixels of one or more such images, line by line.
struct image_shape {
    Eigen::Index height = 0; ///< the lines of an image
    Eigen::Index width = 0;  ///< the pixels of a line

    /// Whether no shape is given, so that the rows are those of a table.
    [[nodiscard]] bool empty() const { return height == 0 && width == 0; }
};

} // namespace starling::graphml
