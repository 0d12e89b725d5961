#pragma once

#include <asyncopt/old_result.hpp>
#include <asyncopt/spaces/box.hpp>
#include <starling/detail/compiled.hpp>

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace starling::asyncopt {

/// By name, the values that parameters had which a table has no column for: numbers or options, as text.
using given_values = std::map<std::string, std::string>;

/// The results in a table, whose columns are matched to the parameters by name. The table is a journal, also one that
/// has been saved again, or CSV with a column `value`. Rows without a value are passed over. Throws file_error, in
/// whose message `name` stands for the table, or argument_error for what is `given`.
template <starling::detail::lazy = void>
std::vector<old_result> parse_results(std::string_view table, std::string_view name, const box& space,
                                      const given_values& given = {});

/// The same for a file.
template <starling::detail::lazy = void>
std::vector<old_result> read_results(const std::filesystem::path& path, const box& space,
                                     const given_values& given = {});

} // namespace starling::asyncopt

#ifndef STARLING_COMPILED
#include <asyncopt/detail/journal/old_result_table.hpp>
#endif
