#pragma once

#include <asyncopt/outcome.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace starling::cli {

/// Finds the value, and `constraints` more numbers after it, in a program's output of any length.
///
/// With no key they are all of the last line that is not blank. With one they follow `KEY =` or `KEY:` on the last line
/// that has it. Anything else there is a failure, for a guess could optimise the wrong number. The first line of its
/// cause has none of the program's text.
class value_reader {
public:
    value_reader(std::string key, int constraints) : key_(std::move(key)), constraints_(constraints) {}

    /// Takes the next piece of the output, which may end anywhere.
    void add(std::string_view piece);

    /// Call it at the end of the output.
    [[nodiscard]] asyncopt::outcome finish();

private:
    void consider_line();

    std::string key_;
    int constraints_;
    std::string line_;
    std::optional<std::string> chosen_;
    bool first_line_ = true;
};

/// The last lines of a program's text, indented, with control characters made harmless to a terminal.
std::string excerpt(std::string_view text);

} // namespace starling::cli
