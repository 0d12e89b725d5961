#pragma once

#include <Eigen/Core>

namespace starling::asyncopt {

/// The argument of a fitness on a box: one entry per parameter.
using point = Eigen::Ref<const Eigen::VectorXd>;

/// The argument of a batch fitness on a box: one point per row.
using points = Eigen::Ref<const Eigen::MatrixXd>;

} // namespace starling::asyncopt
