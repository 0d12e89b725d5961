#pragma once

#include "formats/tables/table.hpp"

#include <string>
#include <string_view>

namespace starling::cli {

/// Reads a table or a cloud from text, as docs/tables.md describes.
table read_csv(const support::mapped_file& file, const table_options& options);

/// Text as a CSV field that a spreadsheet does not take for a formula, nor `read_labels` for a missing class.
std::string csv_field(std::string_view text);

/// Takes off the apostrophe that `csv_field` puts before a formula.
std::string_view without_guard(std::string_view field);

} // namespace starling::cli
