#include "formats/tables/columns.hpp"

#include "formats/tables/column_names.hpp"
#include "formats/tables/encoding.hpp"
#include "formats/tables/identifiers.hpp"
#include "formats/text.hpp"

#include <starling/support/notes.hpp>
#include <starling/support/require.hpp>

#include <algorithm>
#include <map>

namespace starling::cli {
namespace {

using support::concat;

class name_index {
public:
    explicit name_index(const table& t) : table_(&t) {
        for (std::size_t column = 0; column < t.names.size(); ++column) {
            exact_.emplace(t.names[column], column);
            folded_.emplace(lower_case(t.names[column]), column);
        }
    }

    [[nodiscard]] std::optional<std::size_t> find(const std::string& name) const {
        const bool exact = exact_.contains(name);
        const auto [first, last] = exact ? exact_.equal_range(name) : folded_.equal_range(lower_case(name));
        if (first == last) return std::nullopt;
        table_->file.require(std::next(first) == last, "several columns are named ", shown(name), "; rename them");
        return first->second;
    }

    [[nodiscard]] std::size_t require(const std::string& name) const {
        if (const auto named = find(name)) return *named;
        if (const auto named = name.starts_with("//") ? find(name.substr(2)) : std::nullopt) return *named;
        const table& t = *table_;
        const auto number = support::parse_number<std::size_t>(name);
        if (number && *number < t.columns) return *number;
        std::string known;
        for (std::size_t i = 0; i < std::min<std::size_t>(t.names.size(), 30); ++i)
            known += t.names[i].empty() ? "" : concat(shown_cell(t.names[i]), ", ");
        throw argument_error(
            concat(t.file.name(), ": there is no column ", shown(name), "; use ", known, known.empty() ? "" : "or ",
                   "a number from 0 to ", t.columns - 1,
                   t.is_text() && t.names.empty() ? "; if the first row holds names, pass --header" : "",
                   !t.names.empty() && t.names.back().empty() ? "; if the first line is a title, delete it" : ""));
    }

private:
    const table* table_;
    std::multimap<std::string, std::size_t> exact_;
    std::multimap<std::string, std::size_t> folded_;
};

/// Spreadsheets leave such columns behind.
bool is_blank(const table& t, std::size_t column) {
    if (!t.is_text() || (!t.names.empty() && !is_placeholder_name(t.names[column]))) return false;
    for (std::size_t row = 0; row < t.rows; ++row) {
        if (!t.cell(row, column).empty() && (t.names.empty() || t.cell(row, column) != "NA")) return false;
    }
    return true;
}

/// A cloud's other properties would otherwise be taken for coordinates.
void require_coordinates(const table& t) {
    if (!t.lacks_coordinates) return;
    constexpr std::size_t most_named = 30;
    std::string names;
    for (std::size_t i = 0; i < std::min(t.names.size(), most_named); ++i)
        names += concat(i > 0 ? ", " : "", shown_cell(t.names[i]));
    t.file.fail("the cloud has no x, y and z, only ", names, t.names.size() > most_named ? " and more" : "",
                "; export it with plain coordinates, or if these hold them, name them with --columns");
}

std::vector<std::size_t> default_columns(const table& t, std::optional<std::size_t> label) {
    require_coordinates(t);
    t.file.require(t.default_columns_doubt.empty(), t.default_columns_doubt);
    if (!t.default_columns_note.empty())
        support::note(t.file.name(), ": ", t.default_columns_note, "; to choose, pass --columns");
    if (!t.coordinates.empty()) return t.coordinates;
    std::vector<std::size_t> picked;
    const std::vector<std::size_t> data = data_columns(t);
    note_row_numbers(t, data, label);
    for (const std::size_t column : data) {
        if (column == label || is_blank(t, column)) continue;
        t.file.require(t.names.empty() || !t.names[column].empty(), "column ", column, " has no name; pick the ",
                       "coordinates with --columns, or if the first line is a title, delete it");
        picked.push_back(column);
    }
    return without_ids(t, picked);
}

/// The columns of `queries` in the places of the `wanted` ones of `points`, if the two have the same columns, with or
/// without their row numbers.
std::optional<std::vector<std::size_t>> by_position(const table& queries, const table& points,
                                                    const std::vector<std::size_t>& wanted) {
    if (!queries.is_text() && !queries.coordinates.empty()) return std::nullopt;
    const std::vector<std::size_t> theirs = data_columns(points);
    const std::vector<std::size_t> ours = data_columns(queries);
    std::vector<std::size_t> matched;
    for (const std::size_t column : wanted) {
        const auto place = std::ranges::lower_bound(theirs, column);
        if (ours.size() != theirs.size() || place == theirs.end() || *place != column) break;
        matched.push_back(ours[static_cast<std::size_t>(place - theirs.begin())]);
    }
    if (matched.size() == wanted.size()) return matched;
    const bool alike = queries.columns == points.columns && (ours.size() == queries.columns || ours == theirs);
    return alike ? std::optional(wanted) : std::nullopt;
}

} // namespace

std::size_t find_column(const table& t, std::string_view name) {
    return name_index(t).require(std::string(name));
}

std::vector<std::size_t> pick_columns(const table& t, const std::vector<std::string>& wanted,
                                      std::optional<std::size_t> label) {
    std::vector<std::size_t> picked;
    if (!wanted.empty()) {
        const name_index index(t);
        for (const std::string& name : wanted) {
            picked.push_back(index.require(name));
            support::require(std::ranges::count(picked, picked.back()) == 1, "--columns names ", shown(name), " twice");
        }
        support::require(std::ranges::count(picked, label) == 0, "--columns holds the column that is to be predicted");
        return picked;
    }
    picked = default_columns(t, label);
    std::erase(picked, label);
    t.file.require(!picked.empty(), "no column is left for the coordinates");
    return picked;
}

std::vector<std::size_t> match_columns(const table& queries, const table& points,
                                       const std::vector<std::size_t>& picked) {
    if (!queries.names.empty() && !points.names.empty()) {
        const name_index index(queries);
        std::vector<std::size_t> matched;
        std::string missing;
        for (const std::size_t column : picked) {
            const auto found = index.find(points.names[column]);
            if (found) matched.push_back(*found);
            if (!found && missing.empty()) missing = shown_cell(points.names[column]);
        }
        if (missing.empty()) return matched;
        require_coordinates(queries);
        queries.file.require(matched.empty(), "there is no column ", missing, ", as there is in ", points.file.name());
        support::note(queries.file.name(), ": there is no column ", missing,
                      ", so its columns are taken in their order");
    }
    require_coordinates(queries);
    const bool wants_axes = picked == points.coordinates || points.columns == picked.size();
    if (wants_axes && queries.coordinates.size() == picked.size() && std::ranges::is_sorted(picked))
        return queries.coordinates;
    if (auto matched = by_position(queries, points, picked)) return *std::move(matched);
    const std::vector<std::size_t> all = pick_columns(queries, {}, std::nullopt);
    queries.file.require(all.size() == picked.size(), "the queries have ", all.size(), " columns, but the points have ",
                         picked.size(), " coordinates; give just those, or the same columns as in ",
                         points.file.name());
    return all;
}

std::optional<std::size_t> match_column(const table& queries, const table& points, std::size_t column) {
    if (!queries.names.empty() && !points.names.empty()) return name_index(queries).find(points.names[column]);
    const auto matched = by_position(queries, points, {column});
    return matched ? std::optional(matched->front()) : std::nullopt;
}

} // namespace starling::cli
