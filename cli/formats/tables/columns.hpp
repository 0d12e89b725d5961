#pragma once

#include "formats/tables/table.hpp"

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Which columns of a table the user means.
namespace starling::cli {

/// By its name, failing that in any case, and failing that by its number from 0.
std::size_t find_column(const table& t, std::string_view name);

/// The `wanted` columns. If none are, those that the format calls coordinates, or else all but the `label`, row
/// numbers and ids.
std::vector<std::size_t> pick_columns(const table& t, const std::vector<std::string>& wanted,
                                      std::optional<std::size_t> label);

/// The columns of `queries` that hold what the `picked` ones of `points` do: by name, or else by position.
std::vector<std::size_t> match_columns(const table& queries, const table& points,
                                       const std::vector<std::size_t>& picked);

/// The same for one column that `queries` need not have.
std::optional<std::size_t> match_column(const table& queries, const table& points, std::size_t column);

} // namespace starling::cli
