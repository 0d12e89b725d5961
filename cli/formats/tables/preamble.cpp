#include "formats/tables/preamble.hpp"

#include "formats/tables/text_cloud.hpp"
#include "formats/text.hpp"

#include <algorithm>

namespace starling::cli {
namespace {

bool is_comment_line(std::string_view line) {
    return line == "#" || line.starts_with("# ") || line.starts_with("// ");
}

/// A spreadsheet that saves such a line again may quote it, or pad it with separators.
std::optional<char> declared_separator(std::string_view line) {
    if (line.starts_with('"')) line.remove_prefix(1);
    if (line.size() < 5 || lower_case(line.substr(0, 4)) != "sep=") return std::nullopt;
    if (line.substr(4, 2) == "\\t") return '\t';
    const char separator = line[4];
    if (std::string_view(",;\t |:").find(separator) == std::string_view::npos) return std::nullopt;
    return line.find_first_not_of(std::string{separator, '"', ' '}, 4) == std::string_view::npos
               ? std::optional(separator)
               : std::nullopt;
}

void require_text(const support::mapped_file& file) {
    const std::string_view bytes = file.bytes();
    const std::size_t zero = bytes.find('\0');
    if (zero == std::string_view::npos) return;
    file.fail(
        "line ", 1 + std::ranges::count(bytes.substr(0, zero), '\n'), " has a zero byte, so this is no text, nor ",
        "a binary format that is known here; UTF-16 needs a byte-order mark. Save it as .npy, or as CSV in UTF-8");
}

} // namespace

preamble read_preamble(const support::mapped_file& file) {
    require_text(file);
    preamble top{without_byte_order_mark(file.bytes())};
    top.atoms = atom_count(file, top.rest);
    if (top.atoms) {
        for (; top.lines < 2; ++top.lines) take_line(top.rest);
        top.separator = ' ';
        return top;
    }
    for (std::string_view rest = top.rest; !rest.empty(); top.rest = rest, ++top.lines) {
        const std::string_view line = take_line(rest);
        if (is_comment_line(line)) {
            top.last_comment = line.substr(line.starts_with("//") ? 2 : 0);
        } else if (const auto separator = declared_separator(line)) {
            top.separator = separator;
        } else if (!line.empty() && !(line.starts_with('#') && rest.starts_with("# "))) {
            break;
        }
    }
    return top;
}

std::vector<std::string> names_in_comment(std::string_view comment, char separator, std::size_t columns) {
    const auto words = support::words(comment, std::string{'#', separator, separator == ' ' ? '\t' : separator});
    std::vector<std::string> names;
    if (words.size() != columns || columns == 1) return names;
    for (const std::string_view name : words) names.emplace_back(trimmed(name));
    return names;
}

} // namespace starling::cli
