#include "formats/tables/text_cloud.hpp"

#include "formats/tables/column_names.hpp"
#include "formats/text.hpp"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <set>
#include <string>
#include <vector>

namespace starling::cli {
namespace {

/// In lower case, without a comment's mark before it or a unit after it: "//X [m]" is "x".
std::string property_name(std::string_view name) {
    name.remove_prefix(std::min(name.find_first_not_of("/#% "), name.size()));
    return lower_case(trimmed(name.substr(0, name.find_first_of("(["))));
}

bool has_cloud_properties(const std::vector<std::string>& names) {
    const std::set<std::string_view> all(names.begin(), names.end());
    const auto has = [&](std::initializer_list<std::string_view> wanted) {
        return std::ranges::all_of(wanted, [&](std::string_view name) { return all.contains(name); });
    };
    return has({"red", "green", "blue"}) || has({"r", "g", "b"}) || has({"rf", "gf", "bf"}) || has({"rgb"}) ||
           has({"rgba"}) || has({"nx", "ny", "nz"}) || has({"normal_x", "normal_y", "normal_z"}) ||
           has({"normalx", "normaly", "normalz"}) || has({"intensity"}) || has({"scalar_intensity"}) ||
           has({"reflectance"}) || has({"classification"});
}

std::vector<std::size_t> named_axes(const std::vector<std::string>& names) {
    using spellings = std::initializer_list<std::string_view>;
    std::vector<std::size_t> axes;
    for (const spellings axis : {spellings{"x", "easting"}, {"y", "northing"}, {"z", "elevation", "height"}}) {
        const auto* const name =
            std::ranges::find_if(axis, [&](auto one) { return std::ranges::count(names, one) > 0; });
        if (name == axis.end() || std::ranges::count(names, *name) != 1) return {};
        axes.push_back(static_cast<std::size_t>(std::ranges::find(names, *name) - names.begin()));
    }
    return axes;
}

/// Whether rows without a header may as well be a point's number and x, y, z as x, y, z and a property.
bool may_start_with_numbers(const table& t) {
    if (!t.names.empty() || t.columns < 4 || t.rows < 8) return false;
    bool has_fraction = false;
    for (std::size_t row = 0; row < t.rows; ++row) {
        const auto number = support::parse_number<std::size_t>(t.cell(row, 0));
        if (!number || (row > 0 && number <= support::parse_number<std::size_t>(t.cell(row - 1, 0)))) return false;
        has_fraction = has_fraction || (t.cell(row, 1).find_first_of(".,") != std::string_view::npos &&
                                        t.cell(row, 3).find_first_of(".,") != std::string_view::npos);
    }
    return has_fraction;
}

/// The first three columns of numbers that are neither ids nor colours; none if there are fewer.
std::vector<std::size_t> leading_axes(const table& t, const std::vector<std::string>& names) {
    constexpr std::array<std::string_view, 9> properties{"r",    "g",   "b",  "red",      "green",
                                                         "blue", "rgb", "nx", "intensity"};
    std::vector<std::size_t> axes;
    for (std::size_t column = 0; column < t.columns && axes.size() < 3; ++column) {
        const bool is_text = t.rows > 0 && !t.number(0, column) && !t.is_missing(0, column);
        if (axes.empty() && is_text) continue;
        if (!names.empty() && std::ranges::count(properties, names[column]) > 0) break;
        const std::string_view name = names.empty() ? "x" : std::string_view(t.names[column]);
        if (!is_placeholder_name(name) && !is_index_name(name) && !is_id_name(name) && !is_counter_name(name))
            axes.push_back(column);
    }
    if (axes.size() < 3) axes.clear();
    return axes;
}

/// Whether the first rows have three reals and then three whole numbers up to 255.
bool seems_coloured(const table& t) {
    if (t.columns < 6 || t.columns > 10 || t.rows == 0) return false;
    for (std::size_t row = 0; row < std::min<std::size_t>(t.rows, 100); ++row) {
        for (std::size_t i = 0; i < 3; ++i) {
            if (t.cell(row, i).find('.') == std::string_view::npos) return false;
            if (!support::parse_number<unsigned char>(t.cell(row, 3 + i))) return false;
        }
    }
    return true;
}

} // namespace

bool has_cloud_extension(const support::mapped_file& file) {
    constexpr std::array<std::string_view, 6> extensions{".xyz", ".xyzi", ".xyzn", ".xyzrgb", ".pts", ".asc"};
    return std::ranges::count(extensions, extension_of(file.name())) > 0;
}

std::optional<std::size_t> atom_count(const support::mapped_file& file, std::string_view text) {
    const auto count = support::parse_number<std::size_t>(trimmed(take_line(text)));
    if (!count) return std::nullopt;
    const auto words_of = [](std::string_view line) { return support::words(line.substr(0, 1000)); };
    const auto comment = words_of(take_line(text));
    const auto atom = words_of(take_line(text));
    if (atom.size() < 4 || !std::all_of(atom.begin() + 1, atom.begin() + 4, spells_number)) return std::nullopt;
    const bool is_row = comment.size() == atom.size() && std::all_of(comment.begin() + 1, comment.end(), spells_number);
    if (is_row || (!comment.empty() && property_name(comment[0]) == "x")) return std::nullopt;
    const bool is_symbol =
        atom[0].size() <= 4 && atom[0][0] >= 'A' && atom[0][0] <= 'Z' && !spells_missing_text(atom[0]);
    const auto atomic_number = support::parse_number<unsigned>(atom[0]).value_or(0);
    const bool is_numbered = atomic_number >= 1 && atomic_number <= 118 && atom.size() == 4 &&
                             extension_of(file.name()) == ".xyz" && atom[1].find('.') != std::string_view::npos;
    return is_symbol || is_numbered ? count : std::nullopt;
}

bool remove_count_lines(const support::mapped_file& file, csv_records& rows, std::size_t width) {
    const auto count_at = [&](std::size_t row) {
        return rows.width(row) == 1 ? support::parse_number<std::size_t>(rows.cell(row, 0)) : std::nullopt;
    };
    if (width < 2 || rows.size() == 0 || !count_at(0)) return false;
    std::size_t kept = 0;
    for (std::size_t row = 0; row < rows.size();) {
        const std::size_t line = rows.rows[row].line;
        const std::size_t promised = count_at(row++).value_or(0);
        const std::size_t before = kept;
        while (row < rows.size() && !count_at(row)) rows.rows[kept++] = rows.rows[row++];
        file.require(kept - before == promised, "line ", line, " promises ", promised, " points, but ", kept - before,
                     " follow it; if the file is whole and not truncated, correct that count or delete the line");
    }
    rows.rows.resize(kept);
    return true;
}

void set_cloud_coordinates(table& t, bool was_counted) {
    const bool marked = !t.names.empty() && t.names[0].starts_with("//");
    if (marked) t.names[0].erase(0, 2);
    std::vector<std::string> names(t.names.size());
    std::ranges::transform(t.names, names.begin(), property_name);
    const std::vector<std::size_t> axes = named_axes(names);
    const bool by_name = has_cloud_extension(t.file);
    const bool declared = by_name || marked || (was_counted && t.columns <= 12);

    if (declared || has_cloud_properties(names)) t.coordinates = axes;
    if (declared && axes.empty()) t.coordinates = leading_axes(t, names);
    if (declared && may_start_with_numbers(t))
        t.default_columns_doubt =
            "the first column may be x, or may number the points; pass --columns 0,1,2 or --columns 1,2,3";
    t.lacks_coordinates = declared && t.coordinates.empty() && has_cloud_properties(names);
    if (!t.coordinates.empty() && t.columns > 3 && (!(by_name || marked) || extension_of(t.file.name()) == ".asc")) {
        t.default_columns_note = "it is taken as a cloud, with only x, y and z as coordinates";
    } else if (!declared && names.empty() && seems_coloured(t)) {
        t.default_columns_note = "all columns are coordinates, though some look like a cloud's colours";
    }
}

} // namespace starling::cli
