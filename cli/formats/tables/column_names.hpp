#pragma once

#include <string_view>

// What a column's header says about it.
namespace starling::cli {

/// Empty, or what pandas, R and Arrow call a column that had no name, such as "Unnamed: 0" and "...1".
bool is_placeholder_name(std::string_view name);

/// What pandas and R call an index that they have made a column: index, level_0, rownames.
bool is_index_name(std::string_view name);

/// Such as row, no and #, which may number the rows but may as well be a measurement.
bool is_counter_name(std::string_view name);

/// Such as id, sample_id, PointID and objid, but not grid.
bool is_id_name(std::string_view name);

/// Any of those, or such as name and class: text that is far more often a header than a value.
bool is_common_name(std::string_view name);

/// Anything in brackets, or such as m, °C and km/h.
bool is_unit(std::string_view cell);

} // namespace starling::cli
