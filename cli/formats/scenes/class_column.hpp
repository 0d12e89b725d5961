#pragma once

#include "formats/scenes/label_map.hpp"

#include <Eigen/Core>

#include <cstddef>
#include <optional>
#include <span>
#include <string>

// From a column of classes, as the user spells them, to numbers from 1.
namespace starling::cli {

/// A class for each row of a table, where 0 is none.
struct row_classes {
    Eigen::VectorXi numbers;
    legend classes;

    /// If the rows are a scene's points.
    [[nodiscard]] label_map as_map() const {
        return {class_array(std::span(numbers.data(), static_cast<std::size_t>(numbers.size()))), classes};
    }
};

/// The column with this name, in any case.
std::optional<std::size_t> column_named(const table& t, const std::string& name);

/// The same, or else the one with this number from 0.
std::optional<std::size_t> column_picked(const table& t, const std::string& name);

/// The column that the options name. Failing that, the only one, or the one that is named as a class is.
std::size_t class_column_of(const table& t, const label_options& options);

/// A number for each row. Classes that are whole numbers from 1 keep them; with 0 among them, each gets one more;
/// others are numbered in their order. Throws if 0 is listed and `no_label` is not given.
row_classes number_classes(const table& t, std::size_t column, const std::optional<std::string>& no_label);

/// Where another column pairs off with the classes, as `id` may with `label`, names gain its numbers or numbers its
/// names.
void join_twin_column(const table& t, std::size_t column, row_classes& map);

} // namespace starling::cli
