#pragma once

#include "formats/tables/body.hpp"

#include <cstddef>

// Rules that tell the records around a table from its header and its data.
namespace starling::cli {

/// Whether it starts with #, %, ! or //.
bool is_remark(const table_body& body, std::size_t row);

/// Whether only its first cell is filled, though the data have more.
bool is_lone_text(const table_body& body, std::size_t row);

/// Whether it has units above the columns of numbers.
bool is_units_row(const table_body& body, std::size_t row);

/// Of two records without numbers, whether the `upper` is a title or names groups, and the `lower` names the columns.
bool gives_way(const table_body& body, std::size_t upper, std::size_t lower);

/// Whether it is surely no row of data, where no header follows it.
bool is_title(const table_body& body, std::size_t row);

bool is_footnote(const table_body& body, std::size_t row);

/// Whether the first column could be the row names under a header that is one field short.
bool starts_with_row_names(const table_body& body);

} // namespace starling::cli
