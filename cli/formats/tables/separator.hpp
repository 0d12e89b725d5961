#pragma once

#include <string_view>

namespace starling::cli {

/// Each line is one field. No text holds this byte.
inline constexpr char no_separator = '\0';

/// The separator of the lines that hold most of the numbers: a tab, ';', ',', '|', ' ' for any run of blanks, or none.
char find_separator(std::string_view text);

} // namespace starling::cli
