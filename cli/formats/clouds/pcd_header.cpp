#include "formats/clouds/pcd_header.hpp"

#include "formats/tables/table.hpp"
#include "formats/text.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <optional>

namespace starling::cli {
namespace {

constexpr std::size_t max_pcd_header = 1'000'000;

using pcd_words = std::vector<std::string_view>;

/// What follows each keyword.
using pcd_entries = std::map<std::string_view, pcd_words>;

bool starts_pcd_entry(const pcd_words& line) {
    constexpr std::array<std::string_view, 11> keywords{"VERSION", "FIELDS", "COLUMNS",   "SIZE",   "TYPE", "COUNT",
                                                        "WIDTH",   "HEIGHT", "VIEWPOINT", "POINTS", "DATA"};
    return !line.empty() && std::ranges::count(keywords, line[0]) > 0;
}

/// The words of the next line that is neither blank nor a comment; none at the end of the text.
pcd_words take_pcd_line(std::string_view& text, std::size_t& lines) {
    while (!text.empty()) {
        ++lines;
        const std::string_view line = trimmed(take_line(text));
        if (!line.empty() && !line.starts_with('#')) return support::words(line);
    }
    return {};
}

std::size_t pcd_number(const support::mapped_file& file, std::string_view keyword, std::string_view word) {
    if (const auto number = support::parse_number<std::size_t>(word)) return *number;
    file.fail(keyword, " in the PCD header is ", shown(word), ", which is not a whole number from 0");
}

/// The first versions had neither SIZE, TYPE nor COUNT, and every field was one float.
std::vector<pcd_field> pcd_fields(const support::mapped_file& file, pcd_entries& entries) {
    const pcd_words& names = entries[entries.contains("FIELDS") ? "FIELDS" : "COLUMNS"];
    const auto for_each_field = [&](std::string_view keyword, std::string_view otherwise) {
        const pcd_words& given = entries.try_emplace(keyword, names.size(), otherwise).first->second;
        file.require(given.size() == names.size(), "the PCD header has ", names.size(), " FIELDS, but ", keyword,
                     " has ", given.size(), " entries; give one for each");
        return given;
    };
    const pcd_words sizes = for_each_field("SIZE", "4");
    const pcd_words types = for_each_field("TYPE", "F");
    const pcd_words counts = for_each_field("COUNT", "1");
    std::vector<pcd_field> fields;
    for (std::size_t i = 0, numbers = 0; i < names.size(); ++i) {
        const char kind = types[i].size() == 1 ? lower_case(types[i])[0] : '?';
        const pcd_field field{names[i],
                              {kind, pcd_number(file, "SIZE", sizes[i]), std::endian::little},
                              pcd_number(file, "COUNT", counts[i])};
        file.require(field.format.is_known() || (field.is_padding() && field.format.bytes <= max_columns), "the field ",
                     shown(names[i]), " has TYPE ", shown(types[i]), " and SIZE ", sizes[i],
                     "; PCD has I and U of 1, 2, 4 or 8 bytes, and F of 4 or 8");
        file.require(field.count <= max_columns - numbers, "a point has over ", max_columns,
                     " numbers, which is the limit");
        file.require(field.name.size() <= 100, "the name of the field ", shown(field.name),
                     " is over the limit of 100 bytes");
        numbers += field.count;
        if (field.count > 0) fields.push_back(field);
    }
    file.require(!std::ranges::all_of(fields, &pcd_field::is_padding), "the PCD header names no FIELDS");
    return fields;
}

std::size_t pcd_points(const support::mapped_file& file, const pcd_entries& entries) {
    const auto number = [&](std::string_view keyword) -> std::optional<std::size_t> {
        const auto found = entries.find(keyword);
        if (found == entries.end()) return std::nullopt;
        return pcd_number(file, keyword, found->second.empty() ? "" : found->second[0]);
    };
    const auto points = number("POINTS");
    const auto width = number("WIDTH");
    const std::size_t height = std::max<std::size_t>(number("HEIGHT").value_or(1), 1);
    file.require(points || width, "the PCD header has neither POINTS nor WIDTH; add the number of points");
    if (width.value_or(0) == 0) return points.value_or(0);
    const std::size_t cells = width.value_or(0) * height;
    file.require(cells / height == width && points.value_or(cells) == cells, "in the PCD header, WIDTH ",
                 width.value_or(0), " times HEIGHT ", height, " is not the number of POINTS; correct one of them");
    return cells;
}

pcd_encoding pcd_encoding_named(const support::mapped_file& file, const pcd_words& words) {
    const std::string name = words.empty() ? "" : lower_case(words[0]);
    if (name == "ascii") return pcd_encoding::ascii;
    if (name == "binary") return pcd_encoding::binary;
    file.require(name == "binary_compressed", "DATA in the PCD header is ", shown(name),
                 "; save the cloud as ascii, binary or binary_compressed");
    return pcd_encoding::binary_compressed;
}

} // namespace

bool is_pcd(const support::mapped_file& file) {
    // One keyword could be the name of a table's first column.
    std::string_view start = without_byte_order_mark(file.bytes()).substr(0, max_pcd_header);
    std::size_t lines = 0;
    return starts_pcd_entry(take_pcd_line(start, lines)) &&
           (starts_pcd_entry(take_pcd_line(start, lines)) || extension_of(file.name()) == ".pcd");
}

pcd_header read_pcd_header(const support::mapped_file& file) {
    const std::string_view bytes = without_byte_order_mark(file.bytes());
    std::string_view rest = bytes.substr(0, max_pcd_header);
    pcd_header header;
    pcd_entries entries;
    while (!entries.contains("DATA")) {
        const pcd_words line = take_pcd_line(rest, header.lines);
        file.require(!rest.empty() || bytes.size() <= max_pcd_header, "the PCD header is over the limit of 1 MB");
        file.require(!line.empty(), "the file is truncated: it ends within its header");
        file.require(starts_pcd_entry(line), "line ", header.lines, " of the PCD header starts with ", shown(line[0]),
                     ", which is no keyword of PCD; the header ends with a line such as 'DATA ascii'");
        entries[line[0]].assign(line.begin() + 1, line.end());
    }
    header.fields = pcd_fields(file, entries);
    header.points = pcd_points(file, entries);
    header.encoding = pcd_encoding_named(file, entries["DATA"]);
    header.body = bytes.substr(static_cast<std::size_t>(rest.data() - bytes.data()));
    return header;
}

} // namespace starling::cli
