#pragma once

#include <Eigen/Core>

#include <string>

namespace starling::cli {

/// Lines with the overall accuracy, Cohen's kappa and each class's accuracy, over the points that have a true class and
/// were not `given` one; 0 is no class. With `unnamed`, found classes are first paired with true ones in the best way.
std::string agreement(const Eigen::VectorXi& found, const Eigen::VectorXi& truth, const Eigen::VectorXi& given,
                      bool unnamed);

} // namespace starling::cli
