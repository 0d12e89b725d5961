#pragma once

#include "formats/scenes/label_map.hpp"

#include <cstddef>
#include <string>

namespace starling::cli {

struct agreement_options {
    bool match_classes = false; ///< found classes are first paired with true ones in the best way
    bool with_confusion = false;
};

/// Lines with the overall accuracy, Cohen's kappa and each class's accuracy, over the points that have a true class and
/// were not `given` one. `without_data` have been taken from the truth, and are counted apart.
std::string agreement_text(const class_array& found, const label_map& truth, const class_array& given,
                           std::size_t without_data, const agreement_options& options);

} // namespace starling::cli
