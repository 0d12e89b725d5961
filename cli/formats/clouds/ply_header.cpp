#include "formats/clouds/ply_header.hpp"

#include "formats/text.hpp"

#include <array>
#include <bit>
#include <span>

namespace starling::cli {
namespace {

using ply_words = std::span<const std::string_view>;

std::optional<element_type> format_named(std::string_view name, std::endian order) {
    struct type {
        std::string_view name;
        std::string_view sized_name;
        char kind;
        std::size_t bytes;
    };
    constexpr std::array<type, 11> types{{{"char", "int8", 'i', 1},
                                          {"uchar", "uint8", 'u', 1},
                                          {"short", "int16", 'i', 2},
                                          {"ushort", "uint16", 'u', 2},
                                          {"int", "int32", 'i', 4},
                                          {"uint", "uint32", 'u', 4},
                                          {"longlong", "int64", 'i', 8},
                                          {"ulonglong", "uint64", 'u', 8},
                                          {"half", "float16", 'f', 2},
                                          {"float", "float32", 'f', 4},
                                          {"double", "float64", 'f', 8}}};
    for (const type& t : types) {
        if (name == t.name || name == t.sized_name) return element_type{t.kind, t.bytes, order};
    }
    return std::nullopt;
}

/// From "property TYPE NAME" or "property list LENGTH_TYPE TYPE NAME".
std::optional<ply_property> property_of(ply_words line, std::endian order) {
    const bool is_list = line.size() == 5 && line[1] == "list";
    if (!is_list && line.size() != 3) return std::nullopt;
    const std::string_view type = line[line.size() - 2];
    const auto length = is_list ? format_named(line[2], order) : std::nullopt;
    if (type == "list" || (is_list && (!length || length->kind == 'f'))) return std::nullopt;
    return ply_property{std::string(line.back()), std::string(type),
                        format_named(type, order).value_or(element_type{'f', 0}), length};
}

/// Adds a line to the header, if it can be understood.
bool add(ply_words line, ply_header& header, std::optional<std::endian>& order) {
    if (line[0] == "format" && line.size() == 3 && line[2] == "1.0" && !order) {
        header.is_text = line[1] == "ascii";
        if (header.is_text || line[1] == "binary_little_endian") order = std::endian::little;
        if (line[1] == "binary_big_endian") order = std::endian::big;
        return order.has_value();
    }
    if (line[0] == "element" && line.size() == 3 && order) {
        const auto count = support::parse_number<std::size_t>(line[2]);
        if (count) header.elements.push_back({std::string(line[1]), *count, {}});
        return count.has_value();
    }
    if (line[0] == "property" && order && !header.elements.empty()) {
        const auto property = property_of(line, *order);
        if (property) header.elements.back().properties.push_back(*property);
        return property.has_value();
    }
    return line[0] == "comment" || line[0] == "obj_info";
}

} // namespace

ply_header read_ply_header(const support::mapped_file& file) {
    std::string_view rest = without_byte_order_mark(file.bytes());
    file.require(rest.starts_with("ply"), "this is not a PLY file: it does not start with 'ply'");
    take_line(rest);

    ply_header header{.elements = {}, .lines = 2, .body = {}};
    for (std::optional<std::endian> order;; ++header.lines) {
        file.require(!rest.empty(), "the file is truncated: it ends within its header");
        file.require(header.lines <= 100'000, "the PLY header is over the limit of 100000 lines");
        const std::string_view line = take_line(rest);
        const std::vector<std::string_view> parts = support::words(line.substr(0, 1000));
        if (parts.empty()) continue;
        if (parts[0] == "end_header") {
            // After a header whose lines end in CR alone, a first byte of LF is data.
            const bool lone_cr = file.bytes().starts_with("ply\r") && !file.bytes().starts_with("ply\r\n");
            header.body =
                lone_cr && *(rest.data() - 1) == '\n' ? std::string_view(rest.data() - 1, rest.size() + 1) : rest;
            return header;
        }
        file.require(add(parts, header, order), "line ", header.lines, " of the PLY header, ", shown(line),
                     ", is not a format, element or property of PLY 1.0 in its place");
    }
}

} // namespace starling::cli
