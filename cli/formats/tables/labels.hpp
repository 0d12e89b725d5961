#pragma once

#include "formats/tables/table.hpp"

#include <Eigen/Core>

#include <cstddef>
#include <string>
#include <vector>

namespace starling::cli {

inline constexpr int no_class = -1;

/// A column of classes. If all are numbers they are ordered by value, and otherwise byte by byte. 1 and 1.0 are one
/// class, but where a file has 1.1 and 1.10, or 1 and 01, those are two, and its classes are text.
struct labels {
    std::vector<std::string> classes;
    std::vector<double> values; ///< of the classes, if they are numbers
    Eigen::VectorXi codes;      ///< each row's place among the classes, or `no_class` if its cell is missing
};

/// Throws if a class is not UTF-8.
labels read_labels(const table& t, std::size_t column);

/// Notes the first two classes of text, in either column, that differ only in case or in a full stop at the end.
void note_lookalikes(const labels& a, const labels& b);

/// By value if both columns hold numbers, and otherwise by text. `no_class` is the same as none.
bool same_class(const labels& a, int in_a, const labels& b, int in_b);

} // namespace starling::cli
