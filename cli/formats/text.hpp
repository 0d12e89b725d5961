#pragma once

#include <starling/support/text.hpp>

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace starling::cli {

inline std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return lower;
}

inline std::string_view trimmed(std::string_view text) {
    text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
    return text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
}

/// Such as "0.8000 (4 of 5)".
inline std::string share_text(double part, double whole) {
    return support::concat(support::to_text(part / whole, std::chars_format::fixed, 4), " (",
                           static_cast<std::size_t>(part), " of ", static_cast<std::size_t>(whole), ")");
}

/// In lower case, with its dot.
inline std::string extension_of(const std::filesystem::path& path) {
    return lower_case(path.extension().string());
}

/// Removes the first line from `text` and returns it, without its LF, CRLF or CR.
inline std::string_view take_line(std::string_view& text) {
    const auto end = std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; });
    const std::string_view line(text.begin(), end);
    text.remove_prefix(line.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
    return line;
}

inline std::string_view without_byte_order_mark(std::string_view text) {
    return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

/// A file's text as a message shows it: in quotes, short, and with nothing that would steer a terminal.
inline std::string shown(std::string_view text) {
    std::string start(text.substr(0, 40));
    std::ranges::replace_if(start, [](char c) { return static_cast<unsigned char>(c) < ' '; }, '?');
    return support::concat("'", start, text.size() > start.size() ? "...'" : "'");
}

} // namespace starling::cli
