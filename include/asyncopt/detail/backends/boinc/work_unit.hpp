#pragma once

#include <asyncopt/detail/backends/remote/wire.hpp>
#include <asyncopt/detail/journal/row.hpp>
#include <starling/support/require.hpp>
#include <starling/support/text.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace starling::asyncopt::detail::boinc {

inline constexpr std::size_t longest_input = std::size_t{256} << 20U;
inline constexpr std::size_t longest_output = std::size_t{16} << 20U;

/// A work unit's input or output: "starling work 2 PROBLEM", and then a job or a result on each line.
struct work_unit {
    std::string problem;
    std::vector<std::string> lines{};

    static std::string problem_of(std::string_view name, std::string_view space) {
        return text_cell(support::concat("'", name, "' on ", space));
    }

    [[nodiscard]] std::string write() const {
        std::string text = support::concat("starling work 2 ", problem, "\n");
        for (const std::string& line : lines) text.append(line).append("\n");
        return text;
    }

    /// Throws argument_error for other text. A last line that is cut short is left out.
    static work_unit read(std::string_view text) {
        using support::require;
        const auto rows = support::words(text.substr(0, text.rfind('\n') + 1), "\r\n");
        std::string_view title = rows.empty() ? "" : rows.front();
        require(take_word(title) == "starling" && take_word(title) == "work", "this is no Starling work unit");
        const std::string_view version = take_word(title);
        require(version == "1" || version == "2", "the work unit has format ", version.substr(0, 20),
                ", and this program reads up to 2");
        return {std::string(title), {rows.begin() + 1, rows.end()}};
    }
};

} // namespace starling::asyncopt::detail::boinc
