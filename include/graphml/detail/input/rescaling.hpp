#pragma once

#include <Eigen/Core>

namespace starling::graphml::detail {

/// The tempered cosine compares x / |x| times |x| to this power: twice the light is as far as an angle of 10 degrees.
inline constexpr double tempered_power = 0.25;

/// Points are worked on as floats, at (x - centre) * scale, where neither an offset nor a unit costs any precision.
struct rescaling {
    bool unit_length = false; ///< x is first divided by its length
    Eigen::RowVectorXd centre;
    double scale = 1;
    Eigen::RowVectorXd brightness = {}; ///< if set, log |x| times this is added to x / |x|
    double length_power = 0;            ///< or else x / |x| is multiplied by |x| to this power
};

} // namespace starling::graphml::detail
