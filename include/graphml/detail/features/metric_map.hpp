#pragma once

#include <graphml/detail/input/rescaling.hpp>

#include <Eigen/Core>

namespace starling::graphml::detail {

/// A learned metric: rows are rescaled, and then multiplied by the matrix unless that is empty.
struct metric_map {
    rescaling coordinates;
    Eigen::MatrixXd matrix;
};

} // namespace starling::graphml::detail
