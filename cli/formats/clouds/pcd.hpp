#pragma once

#include "formats/clouds/pcd_header.hpp"
#include "formats/tables/table.hpp"

namespace starling::cli {

/// Reads the Point Cloud Library's format: text, binary or compressed. A field of several numbers gives the columns
/// `name_0`, `name_1` and so on. An organised cloud is read row by row. Numbers in text are read as doubles.
table read_pcd(const support::mapped_file& file, const table_options& options);

} // namespace starling::cli
