#include "formats/tables/identifiers.hpp"

#include "formats/tables/column_names.hpp"
#include "formats/tables/encoding.hpp"
#include "formats/text.hpp"

#include <starling/support/notes.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <set>

namespace starling::cli {
namespace {

using name_set = std::set<std::string_view>;

struct column_values {
    bool has_text = false;
    bool has_fraction = false;
    bool counts_rows = true; ///< from 0 or 1
    bool distinct = true;
    double range = 0;
};

column_values examine_column(const table& t, std::size_t column) {
    column_values found;
    std::vector<double> values;
    for (std::size_t row = 0; row < t.rows; ++row) {
        const auto value = t.number(row, column);
        found.has_text = found.has_text || (!value && !t.is_missing(row, column));
        if (value) values.push_back(*value);
        found.has_fraction = found.has_fraction || (value && *value != std::trunc(*value));
        found.counts_rows = found.counts_rows && value && *value == values[0] + static_cast<double>(row);
    }
    found.counts_rows = found.counts_rows && !values.empty();
    if (values.empty()) return found;
    found.counts_rows = found.counts_rows && (values[0] == 0 || values[0] == 1) && t.rows > 1;
    if (!found.counts_rows) std::ranges::sort(values);
    found.distinct = std::ranges::adjacent_find(values) == values.end();
    found.range = values.back() - values.front();
    return found;
}

double range_of_column(const table& t, std::size_t column) {
    double low = std::numeric_limits<double>::infinity();
    double high = -low;
    for (std::size_t row = 0; row < t.rows; ++row) {
        const auto value = t.number(row, column);
        if (!value || !std::isfinite(*value)) continue;
        low = std::min(low, *value);
        high = std::max(high, *value);
    }
    return std::max(high - low, 0.0);
}

/// R's read.csv calls a first column that has no name X, or X.1 if X is taken. Before a Y, X is a coordinate.
bool is_renamed_by_r(const table& t, const name_set& names, std::size_t column) {
    const std::string& name = t.names[column];
    const bool numbered = name.starts_with("X.") && support::parse_number<unsigned>(name.substr(2));
    if (name != "X" && !numbered) return false;
    if (t.columns < column + 2 || (!numbered && lower_case(t.names[column + 1]) == "y")) return false;
    const column_values values = examine_column(t, column);
    const bool has_other_x = names.contains(numbered ? "X" : "x");
    if (has_other_x) return !values.has_fraction && values.distinct;
    return values.counts_rows && t.number(0, column) == 1 && t.columns > column + 2 && !names.contains("Y");
}

/// `leading` says that all columns before it label the rows too.
bool labels_the_rows(const table& t, const name_set& names, std::size_t column, bool leading) {
    // Without a header, R still marks its row names, by quoting them and not the numbers.
    if (t.names.empty())
        return column == 0 && t.cells.is_quoted(0) && !t.cells.is_quoted(1) && examine_column(t, 0).counts_rows;
    const std::string& name = t.names[column];
    if (is_placeholder_name(name)) {
        const column_values values = examine_column(t, column);
        return values.counts_rows || ((leading || name.find(": 0") != std::string::npos) && !values.has_fraction);
    }
    if (is_index_name(name)) {
        const column_values values = examine_column(t, column);
        return !values.has_fraction && (leading || values.distinct);
    }
    if (!leading) return false;
    if (!is_counter_name(name)) return is_renamed_by_r(t, names, column);
    const auto is_there = [&](std::string_view other) { return names.contains(other); };
    return std::ranges::none_of(std::array{"col", "Col", "COL", "column", "Column", "COLUMN"}, is_there) &&
           examine_column(t, column).counts_rows;
}

/// After a shuffle or a filter, R's X no longer counts the rows.
void refuse_row_names_of_r(const table& t, const std::vector<std::size_t>& columns) {
    const auto is_y = [](const std::string& name) { return lower_case(name) == "y"; };
    if (columns.size() < 3 || columns[0] != 0 || t.names[0] != "X" || std::ranges::any_of(t.names, is_y)) return;
    const column_values values = examine_column(t, 0);
    const auto is_narrower = [&](std::size_t column) { return range_of_column(t, column) < values.range; };
    t.file.require(values.has_fraction || !values.distinct ||
                       !std::all_of(columns.begin() + 1, columns.end(), is_narrower),
                   "column 'X' seems to hold R's row names, which would decide every distance; name the coordinates ",
                   "with --columns, and that one too if it is meant");
}

void note_left_out(const table& t, std::size_t column, std::string_view reason) {
    if (t.holds_labels) return;
    support::note(t.file.name(), ": column ", shown_cell(t.names[column]), " is left out, as it ", reason,
                  "; to use it, name it in --columns");
}

} // namespace

std::vector<std::size_t> data_columns(const table& t) {
    const name_set names(t.names.begin(), t.names.end());
    std::vector<std::size_t> columns;
    for (std::size_t column = 0; column < t.columns; ++column) {
        const bool is_last_left = columns.empty() && column + 1 == t.columns;
        if (!t.is_text() || is_last_left || !labels_the_rows(t, names, column, columns.empty()))
            columns.push_back(column);
    }
    return columns;
}

void note_row_numbers(const table& t, const std::vector<std::size_t>& data, std::optional<std::size_t> label) {
    for (std::size_t column = 0; column < t.names.size(); ++column) {
        if (column != label && !std::ranges::binary_search(data, column) && !is_placeholder_name(t.names[column]))
            note_left_out(t, column, "numbers the rows");
    }
}

std::vector<std::size_t> without_ids(const table& t, const std::vector<std::size_t>& columns) {
    if (!t.is_text() || t.names.empty()) return columns;
    refuse_row_names_of_r(t, columns);
    std::vector<std::size_t> suspects;
    std::vector<std::size_t> kept;
    for (const std::size_t column : columns) (is_id_name(t.names[column]) ? suspects : kept).push_back(column);
    if (suspects.empty() || (t.holds_labels && kept.empty())) return columns;

    const bool only_ids = kept.empty();
    double widest = 0;
    for (const std::size_t column : kept) widest = std::max(widest, range_of_column(t, column));
    for (const std::size_t column : suspects) {
        const column_values values = examine_column(t, column);
        const bool is_id = values.has_text || !values.has_fraction;
        const bool decides = only_ids || (!values.counts_rows && values.range > widest);
        if (is_id && decides && !values.has_text && !t.holds_labels) {
            t.file.fail("column ", shown_cell(t.names[column]),
                        " seems to hold ids, which would decide every distance; ",
                        "name the coordinates with --columns, and that one too if it is meant");
        }
        if (is_id && (values.has_text || values.distinct)) {
            note_left_out(t, column, "holds ids");
            continue;
        }
        if (is_id && values.range > 0 && !t.holds_labels) {
            support::note(t.file.name(), ": column ", shown_cell(t.names[column]),
                          " is used as a coordinate; if it holds ids, name the others with --columns");
        }
        kept.push_back(column);
    }
    std::ranges::sort(kept);
    return kept;
}

} // namespace starling::cli
