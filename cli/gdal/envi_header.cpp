#include "gdal/envi_header.hpp"

#include "formats/text.hpp"

#include <algorithm>
#include <array>
#include <string_view>

namespace starling::cli {
namespace {

constexpr std::array<std::string_view, 11> single_values{
    "samples",       "lines",     "bands",   "data type",        "interleave",       "byte order",
    "header offset", "file type", "classes", "file compression", "data ignore value"};

bool is_single(std::string_view key) {
    return std::ranges::count(single_values, key) > 0;
}

} // namespace

envi_header::envi_header(const support::mapped_file& file) {
    std::string_view text = trimmed(without_byte_order_mark(file.bytes()));
    file.require(lower_case(text.substr(0, 4)) == "envi", "this is not an ENVI header: it does not start with ENVI");
    file.require(file.bytes().size() <= 1 << 24, "the header is longer than the limit of 16 MB");
    while (!text.empty()) {
        const std::string_view from = text;
        const std::string_view line = trimmed(take_line(text));
        const std::size_t equals = line.find('=');
        if (line.starts_with(';') || equals == std::string_view::npos) continue;
        std::string key;
        for (const auto word : support::words(line.substr(0, equals), " \t_"))
            key += support::concat(key.empty() ? "" : " ", lower_case(word));
        std::string_view value = trimmed(line.substr(equals + 1));
        if (value.starts_with('{') || (value.empty() && trimmed(text.substr(0, 80)).starts_with('{'))) {
            const std::size_t open = from.find('{');
            const std::size_t close = from.find('}', open);
            file.require(close != std::string_view::npos, "the brace after ", shown(key), " is never closed");
            value = trimmed(from.substr(open + 1, close - open - 1));
            text = from.substr(close + 1);
        }
        const auto [place, fresh] = entries.emplace(key, value);
        file.require(fresh || place->second == value || !(is_single(key) || key == "bbl" || key == "map info"), "'",
                     key, "' is given twice, with different values");
    }
}

std::string envi_header::text() const {
    constexpr std::array<std::string_view, 9> lists{
        "map info",     "projection info",  "coordinate system string", "geo points",         "class names",
        "class lookup", "data gain values", "data offset values",       "major frame offsets"};
    std::string text = "ENVI\n";
    for (const auto& [key, value] : entries) {
        if (is_single(key)) text += support::concat(key, " = ", value.substr(0, value.find_first_of("{\r\n")), "\n");
        if (std::ranges::count(lists, key) == 0) continue;
        text += key + " = {";
        for (const char c : value) text += c == ',' ? std::string(",\n") : std::string(1, c);
        text += "}\n";
    }
    return text;
}

} // namespace starling::cli
