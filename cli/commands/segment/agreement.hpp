#pragma once

#include "formats/scenes/label_map.hpp"

#include <Eigen/Core>

#include <string>

namespace starling::cli {

struct agreement_options {
    bool unnamed = false; ///< found classes are first paired with true ones in the best way
    bool with_confusion = false;
};

/// Lines with the overall accuracy, Cohen's kappa and each class's accuracy, over the points that have data and a true
/// class, and were not `given` one; 0 is no class. Those without data are counted apart.
std::string agreement(const Eigen::VectorXi& found, const label_map& truth, const Eigen::VectorXi& given,
                      const Eigen::ArrayX<bool>& has_data, const agreement_options& options);

} // namespace starling::cli
