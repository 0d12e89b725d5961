#pragma once

#include "formats/scenes/class_array.hpp"
#include "formats/scenes/layout.hpp"
#include "formats/scenes/source.hpp"

#include <optional>
#include <string>

namespace starling::cli {

/// A class for each point of a scene, where 0 is none.
struct label_map {
    class_array numbers;
    legend classes;
};

struct label_options {
    std::optional<std::string> column = {}; ///< or attribute, that holds the class
    std::optional<std::string> no_label =
        {};                ///< the value that means none. If it is given, 0 is a class like any other
    bool is_truth = false; ///< every value in a named column is then a class
};

/// The labels that a file gives to a scene. Those of one frame stand for the first of a video.
label_map read_label_map(const scene_source& file, const scene_layout& scene, const label_options& options);

/// The shape of labels that lie as an array does, without its axes of length 1; otherwise empty.
shape shape_of(const scene_source& labels);

/// The classes in a column of a table that has a row for each point.
label_map read_label_column(const table& t, std::size_t column, const label_options& options);

/// Renumbers the truth so that a class has the number which it has in the labels, and the others new ones.
void align(label_map& truth, const label_map& labels, const std::string& truth_name);

/// Such as "row,column".
std::string place_names(const shape& lengths);

/// Such as "3,14", for the point with this number.
std::string place_of(std::size_t point, const shape& lengths);

} // namespace starling::cli
