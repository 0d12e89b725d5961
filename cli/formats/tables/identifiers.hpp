#pragma once

#include "formats/tables/table.hpp"

#include <cstddef>
#include <optional>
#include <vector>

// Columns that say which row this is, and not where it lies. A header makes a column a suspect; its values can only
// clear it.
namespace starling::cli {

/// All columns but those of row numbers or row names.
std::vector<std::size_t> data_columns(const table& t);

/// Names the columns that are not among the `data`, unless they had no name of their own.
void note_row_numbers(const table& t, const std::vector<std::size_t>& data, std::optional<std::size_t> label);

/// `columns` less those that hold ids. Throws if the numbers of one would decide every distance.
std::vector<std::size_t> without_ids(const table& t, const std::vector<std::size_t>& columns);

} // namespace starling::cli
