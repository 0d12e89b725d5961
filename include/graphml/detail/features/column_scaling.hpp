#pragma once

#include <Eigen/Core>

namespace starling::graphml::detail {

/// x <- (x - mean) * scale, column by column.
struct column_scaling {
    Eigen::VectorXd mean;
    Eigen::VectorXd scale;
};

} // namespace starling::graphml::detail
