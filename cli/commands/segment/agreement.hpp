#pragma once

#include "formats/scenes/label_map.hpp"

#include <Eigen/Core>

#include <string>

namespace starling::cli {

struct agreement_options {
    bool match_classes = false; ///< found classes are first paired with true ones in the best way
    bool with_confusion = false;
};

/// Lines with the overall accuracy, Cohen's kappa and each class's accuracy, over the points that have data and a true
/// class, and were not `given` one. Those without data are counted apart. `found` and `given` count classes from 0.
std::string agreement_text(const Eigen::VectorXi& found, const label_map& truth, const Eigen::VectorXi& given,
                           const Eigen::ArrayX<bool>& has_data, const agreement_options& options);

} // namespace starling::cli
