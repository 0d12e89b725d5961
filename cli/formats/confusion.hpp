#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <utility>

namespace starling::cli {

/// How many points have each pair of a true class and a found one.
using confusion = std::map<std::pair<int, int>, std::size_t>;

/// Refuses, before the work, a matrix that nobody could read.
void require_confusion_size(std::size_t classes);

/// A CSV with a row for each true class and a column for each class.
std::string confusion_text(const confusion& tally, const std::function<std::string(int)>& label_of);

/// A class as a CSV field: a number as it is, and text so that it stays text.
std::string class_field(const std::string& label);

} // namespace starling::cli
