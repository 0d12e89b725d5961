#pragma once

#include "formats/tables/records.hpp"

#include <cstddef>
#include <optional>
#include <string_view>

// What sets the clouds that scanners, CloudCompare and chemists write as text apart from other tables.
namespace starling::cli {

bool has_cloud_extension(const support::mapped_file& file);

/// The number of atoms, if this is a chemists' .xyz: that number, a comment, then an element and x, y, z on each line.
std::optional<std::size_t> atom_count(const support::mapped_file& file, std::string_view text);

/// Takes out the lines that count the points below them, as in .pts, and refuses a wrong count. `rows` are the data, of
/// `width` columns. Returns whether there was such a line.
bool remove_count_lines(const support::mapped_file& file, csv_records& rows, std::size_t width);

/// Sets the coordinates if the table is a cloud, going by the file's name, its count line or its header.
void set_cloud_coordinates(table& t, bool was_counted);

} // namespace starling::cli
