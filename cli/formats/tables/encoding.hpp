#pragma once

#include <starling/support/mapped_file.hpp>

#include <string>
#include <string_view>

namespace starling::cli {

/// The file in UTF-8 if it starts with UTF-16's byte-order mark, and otherwise as it is.
support::mapped_file decoded_text(const support::mapped_file& file);

bool is_utf8(std::string_view text);

/// As `shown`, but always UTF-8: if the text is not, it has a ? for each byte outside ASCII.
std::string shown_cell(std::string_view text);

} // namespace starling::cli
