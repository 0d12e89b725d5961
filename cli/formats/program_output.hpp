#pragma once

#include <asyncopt/outcome.hpp>

#include <algorithm>
#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace starling::cli {

/// What a program prints: a value, or else residuals or objectives; then its constraints, and then its equalities.
struct output_layout {
    int residuals = 0;
    int objectives = 0;
    int constraints = 0;
    int equalities = 0;
    double tolerance = asyncopt::equality_tolerance;
    std::vector<std::string> extras; ///< keys, on any lines

    [[nodiscard]] std::size_t values() const { return static_cast<std::size_t>(std::max({1, residuals, objectives})); }
    [[nodiscard]] std::size_t numbers() const { return values() + static_cast<std::size_t>(constraints + equalities); }
};

/// Finds those numbers in a program's output of any length.
///
/// With no key they are all of the last line that is not blank and has no extra; residuals are all the lines of numbers
/// at the end. With one they follow `KEY =` or `KEY:` on the last line that has it. Anything else there is a failure,
/// for a guess could optimise the wrong number. The first line of its cause has none of the program's text.
class value_reader {
public:
    value_reader(std::string key, output_layout layout) : key_(std::move(key)), layout_(std::move(layout)) {}

    /// Takes the next piece of the output, which may end anywhere.
    void add(std::string_view piece);

    /// Call it at the end of the output.
    [[nodiscard]] asyncopt::outcome finish();

private:
    void consider_line();
    void gather(std::vector<double> numbers);
    [[nodiscard]] asyncopt::outcome outcome_of(std::span<const double> numbers) const;

    std::string key_;
    output_layout layout_;
    std::map<std::string, double> extras_;
    std::deque<std::vector<double>> last_lines_; ///< that have only numbers: the fewest with more than are wanted
    std::size_t last_numbers_ = 0;
    std::string line_;
    std::optional<std::string> chosen_;
    bool first_line_ = true;
};

/// The last lines of a program's text, indented, with control characters made harmless to a terminal.
std::string excerpt(std::string_view text);

} // namespace starling::cli
