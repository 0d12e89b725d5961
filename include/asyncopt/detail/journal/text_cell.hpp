#pragma once

#include <starling/support/text.hpp>

#include <charconv>
#include <cstddef>
#include <string>
#include <string_view>

namespace starling::asyncopt::detail {

/// Appends any text as one CSV cell on one line. Unless it starts with a letter it gets an apostrophe in front, so
/// that no spreadsheet takes it for a formula or a number.
inline void append_text_cell(std::string& line, std::string_view text) {
    if (text.empty()) return;
    const bool quoted = text.find_first_of(",;\"") != std::string_view::npos;
    const auto lower = static_cast<unsigned char>(text.front()) | 0x20U;
    if (quoted) line += '"';
    if (lower < 'a' || lower > 'z') line += '\'';
    for (const char c : text) {
        const auto code = static_cast<unsigned char>(c);
        if (c == '\n') {
            line += "\\n";
        } else if (code < 0x20) {
            line.append(code < 0x10 ? "\\x0" : "\\x").append(support::to_text(unsigned{code}, 16));
        } else {
            line.append(c == '"' || c == '\\' ? 2 : 1, c);
        }
    }
    if (quoted) line += '"';
}

inline std::string text_cell(std::string_view text) {
    std::string cell;
    append_text_cell(cell, text);
    return cell;
}

inline std::string read_text_cell(std::string_view cell) {
    if (cell.size() >= 2 && cell.starts_with('"')) cell = cell.substr(1, cell.size() - 2);
    if (cell.starts_with('\'')) cell.remove_prefix(1);
    std::string text;
    for (std::size_t i = 0; i < cell.size(); ++i) {
        const std::string_view rest = cell.substr(i);
        unsigned char code = 0;
        if (rest.starts_with("\\x") && rest.size() >= 4) {
            std::from_chars(rest.data() + 2, rest.data() + 4, code, 16);
            text += static_cast<char>(code);
            i += 3;
        } else {
            text += rest.starts_with("\\n") ? '\n' : rest.front();
            i += rest.front() == '\\' || rest.front() == '"' ? 1U : 0U;
        }
    }
    return text;
}

/// Takes the first cell, as it is written, and its comma off `cells`.
inline std::string_view take_cell(std::string_view& cells) {
    std::size_t end = 0;
    for (bool quoted = false; end < cells.size() && (quoted || cells[end] != ','); ++end)
        quoted = quoted != (cells[end] == '"');
    const std::string_view cell = cells.substr(0, end);
    cells.remove_prefix(end < cells.size() ? end + 1 : end);
    return cell;
}

} // namespace starling::asyncopt::detail
