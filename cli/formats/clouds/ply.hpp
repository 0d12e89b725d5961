#pragma once

#include "formats/tables/table.hpp"

namespace starling::cli {

bool is_ply(const support::mapped_file& file);

/// Reads the vertices of a PLY file, text or binary, with a column for each property that is not a list. Numbers in
/// text are read as doubles, which loses no digit of a survey coordinate that calls itself a float.
table read_ply(const support::mapped_file& file, const table_options& options);

} // namespace starling::cli
