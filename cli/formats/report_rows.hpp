#pragma once

#include <starling/support/text.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// What the reports of a result and of a journal share.
namespace starling::cli {

using report_rows = std::vector<std::vector<std::string>>;

inline std::string aligned(const report_rows& rows) {
    std::vector<std::size_t> widths;
    for (const auto& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
    }
    std::string text;
    for (const auto& row : rows) {
        for (std::size_t i = 0; i < row.size(); ++i)
            text += row[i] + (i + 1 < row.size() ? std::string(widths[i] + 2 - row[i].size(), ' ') : "\n");
    }
    return text;
}

inline void add_value(report_rows& rows, double value, double violation, std::int64_t samples) {
    using support::concat;
    rows.push_back({"value", concat(value, samples > 1 ? concat(" (mean of ", samples, ")") : "")});
    if (violation > 0) rows.push_back({"violation", concat(violation, " (no point met the constraints)")});
}

/// The start of a text from a journal or a worker, with nothing in it that a terminal would obey.
inline std::string one_line(std::string_view text) {
    std::string line(text.substr(0, std::min<std::size_t>(200, text.find('\n'))));
    std::ranges::replace_if(line, [](unsigned char c) { return c < ' '; }, ' ');
    return text.size() > 200 && line.size() == 200 ? line + "..." : line;
}

} // namespace starling::cli
