#include "formats/tables/titles.hpp"

#include "formats/tables/column_names.hpp"
#include "formats/text.hpp"

#include <algorithm>
#include <set>
#include <string>

namespace starling::cli {
namespace {

bool repeats_a_name(const csv_records& records, std::size_t row) {
    std::set<std::string_view> seen;
    for (std::size_t i = 0; i < records.width(row); ++i) {
        if (!records.cell(row, i).empty() && !seen.insert(records.cell(row, i)).second) return true;
    }
    return false;
}

bool has_cell(const csv_records& records, std::size_t row, bool (*test)(std::string_view)) {
    for (std::size_t i = 0; i < records.width(row); ++i) {
        if (test(records.cell(row, i))) return true;
    }
    return false;
}

/// Numbers with another separator than the table's are a damaged row, and no title.
bool starts_with_words(const csv_records& records, std::size_t row) {
    const std::string_view first = records.cell(row, 0);
    return is_text_cell(first) && !std::ranges::all_of(support::words(first.substr(0, 200), "\t;,| "), spells_number);
}

bool is_axis_name(std::string_view cell) {
    return cell == "x" || cell == "X";
}

/// Whether each column of numbers has a word in it, unlike a row of measurements such as <0.1.
bool has_only_words(const table_body& body, std::size_t row) {
    for (std::size_t i = 0; i < body.width; ++i) {
        const std::string start = lower_case(body.records->cell(row, i).substr(0, 1));
        if (body.numeric[i] && (start < "a" || spells_missing(body.records->cell(row, i)))) return false;
    }
    return body.numeric_columns > 1;
}

bool has_blank_below(const csv_records& records, std::size_t row) {
    return row + 1 < records.size() && records.rows[row + 1].blanks_above > 0;
}

} // namespace

bool is_remark(const table_body& body, std::size_t row) {
    const std::string_view first = body.records->cell(row, 0);
    const bool is_error = first.size() < 9 && (first.ends_with('!') || first.ends_with('?')); // such as #DIV/0!
    return (first.find_first_of("#%!") == 0 || first.starts_with("//")) && !is_error && !spells_missing(first);
}

bool is_lone_text(const table_body& body, std::size_t row) {
    return body.extent > 1 && body.records->extent(row) == 1 && starts_with_words(*body.records, row);
}

bool is_units_row(const table_body& body, std::size_t row) {
    bool any = false;
    for (std::size_t i = 0; i < body.width; ++i) {
        const std::string_view cell = body.records->cell(row, i);
        if (!body.numeric[i] || cell.empty() || cell == "-") continue;
        if (!is_unit(cell)) return false;
        any = true;
    }
    return any && body.records->extent(row) <= body.width;
}

bool gives_way(const table_body& body, std::size_t upper, std::size_t lower) {
    const csv_records& records = *body.records;
    const bool apart = has_blank_below(records, upper);
    if (is_lone_text(body, upper)) return true;
    if (is_lone_text(body, lower) || (!apart && is_units_row(body, lower))) return false;
    if (body.count(upper).filled < body.count(lower).filled) return true;
    if (repeats_a_name(records, lower)) return false;
    const std::string_view start = records.cell(upper, 0);
    const bool sentence = body.width == 1 && start.find(' ') != std::string_view::npos &&
                          records.cell(lower, 0).find_first_of(" 0123456789") == std::string_view::npos;
    // Names that keep a column out of the coordinates are not given up on so little.
    const bool says_nothing = !has_cell(records, upper, is_axis_name) && !has_cell(records, upper, is_common_name);
    return apart || sentence || (says_nothing && has_only_words(body, lower)) || start.ends_with(':') ||
           is_remark(body, upper) || repeats_a_name(records, upper) ||
           (has_cell(records, lower, is_axis_name) && !has_cell(records, upper, is_axis_name)) ||
           (records.width(lower) < body.width && records.is_quoted(lower, 0));
}

bool is_title(const table_body& body, std::size_t row) {
    const csv_records& records = *body.records;
    const record_counts counts = body.count(row);
    const bool other_width = records.width(row) != body.width;
    if (is_lone_text(body, row) || (other_width && counts.filled == 0)) return true;
    if (!starts_with_words(records, row) || (!other_width && counts.text_in_place == 0)) return false;
    if (is_remark(body, row) || (has_blank_below(records, row) && counts.numbers < 3)) return true;
    if (!other_width) return body.numeric[0] && counts.numbers < 2 && 2 * counts.filled <= body.extent;
    if (counts.numbers > 0) return body.numeric[0] && (counts.numbers < 3 || 2 * counts.numbers <= counts.filled);
    // Right above the data it may be a header that does not fit them, as when commas are also decimal marks.
    if (row + 1 < body.first_sure && body.count(row + 1).numbers < 2) return true;
    return records.separator == ' ' && records.width(row) + 1 != body.width && !has_cell(records, row, is_axis_name) &&
           !has_cell(records, row, is_id_name);
}

bool is_footnote(const table_body& body, std::size_t row) {
    const csv_records& records = *body.records;
    const std::string_view first = records.cell(row, 0);
    const bool other_width = records.width(row) != body.width;
    if (other_width && is_remark(body, row)) return true;
    const bool is_cut_number = first.find_first_of("+-.0123456789") == 0;
    if (is_cut_number || !is_text_cell(first) || body.extent < 2) return false;
    if (!body.numeric[0]) return records.width(row) == 1 && records.rows[row].blanks_above > 0;
    return is_lone_text(body, row) || (other_width && body.count(row).numbers < 2);
}

bool starts_with_row_names(const table_body& body) {
    const csv_records& records = *body.records;
    const std::size_t first = body.first_sure;
    if (body.width < 2 || body.extent < body.width || first == records.size()) return false;
    if (records.is_quoted(first, 0) && !records.is_quoted(first, body.width - 1)) return true;
    std::set<std::string_view> seen;
    const auto start = support::parse_number<std::size_t>(records.cell(first, 0));
    bool counts = start && *start <= 1;
    bool beside_reals = false;
    for (std::size_t row = first; row < std::min(first + 1000, records.size()); ++row) {
        const auto number = support::parse_number<std::size_t>(records.cell(row, 0));
        if (!seen.insert(records.cell(row, 0)).second || (body.numeric[0] && !number)) return false;
        counts = counts && number == start.value_or(0) + row - first;
        beside_reals = beside_reals || records.cell(row, 1).find_first_of(".,") != std::string_view::npos;
    }
    return counts || records.is_quoted(first, 0) || !body.numeric[0] || (beside_reals && seen.size() > 2);
}

} // namespace starling::cli
