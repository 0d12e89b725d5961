#pragma once

#include "formats/table.hpp"

#include <Eigen/Core>

#include <cstddef>
#include <string>
#include <vector>

namespace starling::cli {

/// A column of classes. If all are numbers they are ordered by value, and 1.0 is 1; otherwise byte by byte.
struct labels {
    std::vector<std::string> classes;
    std::vector<double> values; ///< of the classes, if they are numbers
    Eigen::VectorXi codes;      ///< each row's place among the classes
};

labels read_labels(const table& t, std::size_t column);

} // namespace starling::cli
