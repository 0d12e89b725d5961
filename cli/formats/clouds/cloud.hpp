#pragma once

#include "formats/tables/table.hpp"

#include <optional>

namespace starling::cli {

/// The points of a file in one of the clouds' own formats; nothing if it is in none.
std::optional<table> read_cloud(const support::mapped_file& file, const table_options& options);

} // namespace starling::cli
