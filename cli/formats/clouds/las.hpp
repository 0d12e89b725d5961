#pragma once

#include "formats/tables/table.hpp"

namespace starling::cli {

bool is_las(const support::mapped_file& file);

/// Reads LAS or LAZ, with a column for each field of a point. x, y and z come first, scaled and shifted.
table read_las(const support::mapped_file& file, const table_options& options);

} // namespace starling::cli
