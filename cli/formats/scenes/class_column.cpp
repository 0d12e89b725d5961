#include "formats/scenes/class_column.hpp"

#include "formats/tables/columns.hpp"
#include "formats/tables/labels.hpp"
#include "formats/text.hpp"

#include <starling/support/notes.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

namespace starling::cli {
namespace {

/// Whether two numberings split the rows alike.
bool pair_off(const Eigen::VectorXi& a, const Eigen::VectorXi& b) {
    std::map<int, int> forth;
    std::map<int, int> back;
    for (Eigen::Index i = 0; i < a.size(); ++i) {
        if (forth.emplace(a[i], b[i]).first->second != b[i] || back.emplace(b[i], a[i]).first->second != a[i])
            return false;
    }
    return true;
}

/// None for a column that cannot be classes, which does no harm unless it is chosen.
labels classes_if_any(const table& t, std::size_t column) {
    try {
        return read_labels(t, column);
    } catch (const file_error&) {
        return {};
    }
}

bool holds_any(const std::string& name, std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts, [&](auto part) { return lower_case(name).find(part) != std::string::npos; });
}

/// Such as GIS programs add to every layer.
bool is_bookkeeping(const std::string& name, const labels& content) {
    const std::string lower = lower_case(name);
    if (content.values.empty() || holds_any(name, {"class", "label", "type", "code"})) return content.classes.empty();
    return lower == "fid" || lower == "oid" || holds_any(name, {"objectid", "ogc_fid", "shape_", "area", "perimeter"});
}

bool is_class_number(double value, double lowest) {
    return value >= lowest && value < std::numeric_limits<int>::max() && value == std::trunc(value);
}

/// `is_text`: the map has the names, and its twin the numbers.
void join_classes(row_classes& map, const labels& twin, bool is_text) {
    legend joined;
    for (Eigen::Index row = 0; row < map.numbers.size(); ++row) {
        int& number = map.numbers[row];
        if (number == 0) continue;
        const auto code = static_cast<std::size_t>(twin.codes[row]);
        const std::string& name = is_text ? map.classes.names[number] : twin.classes[code];
        if (is_text) number = static_cast<int>(twin.values[code]);
        joined.names[number] = name;
    }
    map.classes = joined;
}

} // namespace

std::optional<std::size_t> column_named(const table& t, const std::string& name) {
    if (std::ranges::count(t.names, lower_case(name), lower_case) == 0) return std::nullopt;
    return find_column(t, name);
}

std::optional<std::size_t> column_picked(const table& t, const std::string& name) {
    if (const auto named = column_named(t, name)) return named;
    const auto number = support::parse_number<std::size_t>(name);
    return number < t.columns ? number : std::nullopt;
}

std::size_t class_column_of(const table& t, const label_options& options) {
    if (const auto asked = options.column ? column_picked(t, *options.column) : std::nullopt) return *asked;
    t.file.require(t.columns > 0, "its shapes have no attribute for their class; a shapefile keeps them in its .dbf");
    std::vector<std::size_t> all;
    std::vector<std::size_t> named;
    std::string listed;
    for (std::size_t column = 0; column < t.names.size(); ++column) {
        listed += support::concat(column > 0 ? ", " : "", shown(t.names[column]));
        if (is_bookkeeping(t.names[column], classes_if_any(t, column))) continue;
        all.push_back(column);
        if (holds_any(t.names[column], {"class", "label"})) named.push_back(column);
    }
    std::vector<std::size_t> likely = named.empty() ? all : named;
    if (likely.size() > 1)
        std::erase_if(likely, [&](std::size_t column) { return lower_case(t.names[column]) == "id"; });
    std::vector<std::size_t> numeric; // these go after the columns of text
    std::erase_if(likely, [&](std::size_t column) {
        const bool has_numbers = !read_labels(t, column).values.empty();
        if (has_numbers) numeric.push_back(column);
        return has_numbers;
    });
    likely.insert(likely.end(), numeric.begin(), numeric.end());
    const auto is_twin = [&](std::size_t column) {
        return pair_off(read_labels(t, likely[0]).codes, read_labels(t, column).codes);
    };
    t.file.require(t.columns == 1 || (!likely.empty() && std::ranges::all_of(likely, is_twin)), "which of ", listed,
                   " is the class? Name it with --classify");
    if (t.columns > 1)
        support::note(t.file.name(), ": the class is ", shown(t.names[likely[0]]), "; --classify picks another");
    return likely.empty() ? 0 : likely[0];
}

row_classes number_classes(const table& t, std::size_t column, const std::optional<std::string>& no_label) {
    const labels found = read_labels(t, column);
    const bool numeric = found.values.size() == found.classes.size();
    const auto none = support::parse_number<double>(no_label.value_or(""));
    std::vector<std::size_t> kept;
    for (std::size_t i = 0; i < found.classes.size(); ++i) {
        if (numeric ? found.values[i] != none : found.classes[i] != no_label) kept.push_back(i);
    }
    const auto all_from = [&](double lowest) {
        return numeric &&
               std::ranges::all_of(kept, [&](std::size_t i) { return is_class_number(found.values[i], lowest); });
    };
    for (const double doubtful : {-1.0, 0.0}) {
        t.file.require(no_label || std::ranges::count(found.values, doubtful) == 0, "it lists class ", doubtful,
                       "; pass --no-label=", doubtful, " if that means no label, or --no-label=none if it is a class");
    }
    const bool from_zero = all_from(0);
    row_classes map{found.codes, {.is_renumbered = !all_from(1)}};
    std::vector<int> numbers(found.classes.size());
    for (int place = 0; const std::size_t i : kept) {
        numbers[i] = from_zero ? static_cast<int>(found.values[i]) + (map.classes.is_renumbered ? 1 : 0) : ++place;
        if (map.classes.is_renumbered)
            map.classes.names[numbers[i]] = from_zero ? support::to_text(numbers[i] - 1) : found.classes[i];
    }
    for (int& code : map.numbers) code = code < 0 ? 0 : numbers[static_cast<std::size_t>(code)];
    note_lookalikes(found, {});
    return map;
}

void join_twin_column(const table& t, std::size_t column, row_classes& map) {
    const bool is_text = read_labels(t, column).values.empty();
    if (!is_text && map.classes.is_renumbered) return;
    for (std::size_t other = 0; other < t.columns; ++other) {
        if (other == column) continue;
        const labels twin = classes_if_any(t, other);
        // With one row for each class, any two columns pair off.
        const bool telling = t.rows >= 2 * twin.classes.size() || lower_case(t.names[other]).ends_with("id") ||
                             holds_any(t.names[other], {"class", "label", "code", "value", "name", "type"});
        if (is_bookkeeping(t.names[other], twin) || !telling) continue;
        const auto is_number = [](double value) { return is_class_number(value, 1); };
        if (twin.values.empty() == is_text || !std::ranges::all_of(twin.values, is_number)) continue;
        if (!pair_off(map.numbers, twin.codes) || ((map.numbers.array() == 0) != (twin.codes.array() < 0)).any())
            continue;
        return join_classes(map, twin, is_text);
    }
}

} // namespace starling::cli
