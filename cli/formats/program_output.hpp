#pragma once

#include <asyncopt/outcome.hpp>

#include <string>
#include <string_view>

namespace starling::cli {

/// Reads the last line of a program's output that is not blank: the value, then `constraints` more numbers, between
/// blanks. Anything else there is a failure that quotes the line, for a guess could optimise the wrong number.
asyncopt::outcome read_output(std::string_view output, int constraints);

/// The last lines of a program's text, indented, with control characters made harmless to a terminal.
std::string excerpt(std::string_view text);

} // namespace starling::cli
