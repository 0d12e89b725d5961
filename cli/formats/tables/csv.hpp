#pragma once

#include "formats/tables/table.hpp"

#include <string>
#include <string_view>

namespace starling::cli {

/// Reads fields separated by commas, semicolons, tabs or spaces. The first row holds names if none of it is a number.
table read_csv(const detail::mapped_file& file, const table_options& options);

/// Text as a CSV field that a spreadsheet does not take for a formula.
std::string csv_field(std::string_view text);

/// Takes off the apostrophe that `csv_field` puts before a formula.
std::string_view without_guard(std::string_view field);

} // namespace starling::cli
