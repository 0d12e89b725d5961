#pragma once

#include <Eigen/Core>

namespace starling::graphml::detail {

/// Points are worked on as floats, at (x - centre) * scale, where neither an offset nor a unit costs any precision.
struct rescaling {
    bool unit_length = false; ///< x is first divided by its length
    Eigen::RowVectorXd centre;
    double scale = 1;
    Eigen::RowVectorXd brightness = {}; ///< if set, log |x| times this is added to x / |x|
};

} // namespace starling::graphml::detail
