#include "formats/tables/csv.hpp"

#include "formats/tables/encoding.hpp"
#include "formats/tables/layout.hpp"
#include "formats/tables/preamble.hpp"
#include "formats/tables/separator.hpp"
#include "formats/tables/text_cloud.hpp"
#include "formats/tables/titles.hpp"
#include "formats/text.hpp"

#include <starling/support/notes.hpp>

#include <csv.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <utility>
#include <vector>

namespace starling::cli {
namespace {

constexpr std::string_view formula_starts = "=+-@\t\r";

/// Says what was left out, in case it was data.
void note_skipped_lines(const support::mapped_file& file, const csv_records& records, const table_layout& layout) {
    const auto note = [&](std::size_t first, std::size_t end, std::string_view role) {
        if (first >= end) return;
        const std::size_t top = records.rows[first].line;
        const std::string lines = end - first > 1
                                      ? support::concat("lines ", top, " to ", records.rows[end - 1].line, " are")
                                      : support::concat("line ", top, " is");
        support::note(file.name(), ": ", lines, " skipped as ", role);
    };
    note(0, layout.header.value_or(layout.first), "a title");
    if (layout.header) note(*layout.header + 1, layout.first, "the rest of the header");
    note(layout.end, records.size(), "a footnote");
    if (layout.first == layout.end) return;
    const auto gap = std::ranges::upper_bound(records.separator_lines, records.rows[layout.first].line);
    if (gap != records.separator_lines.end() && *gap < records.rows[layout.end - 1].line)
        support::note(file.name(), ": line ", *gap,
                      " has only empty cells, and such lines are not counted as rows; to keep ",
                      "them, write NA, as pandas does with na_rep='NA'");
}

/// Drops remarks among the data, and refuses any other row that is not as wide as the `model`.
void require_even_rows(const table& t, csv_records& data, const table_body& body, csv_record model) {
    std::size_t kept = 0;
    for (std::size_t row = 0; row < data.size(); ++row) {
        const std::size_t fields = data.width(row);
        if (fields == t.columns) {
            data.rows[kept++] = data.rows[row];
        } else if (data.extent(row) > 0 && !is_remark(body, row)) {
            const bool commas = data.separator == ',' && fields > model.width;
            t.file.fail("line ", data.rows[row].line, " has ", fields, " fields, but line ", model.line, " has ",
                        model.width, "; give every row the same number, with NA for a missing value",
                        commas ? ", and write a decimal comma as a point" : "",
                        kept < (t.names.empty() ? 2 : 1) ? "; if that is a title, delete it" : "");
        }
    }
    data.rows.resize(kept);
}

/// Closes up the cells of the rows that are left. In a table of one column, a blank line becomes an empty cell.
void move_cells(csv_records& data, table& t) {
    text_cells& cells = t.cells = std::move(data.cells);
    const bool keeps_blanks = t.columns == 1;
    std::vector<bool> quoted;
    std::size_t count = 0;
    std::size_t end = data.rows.empty() ? 0 : cells.starts[data.rows[0].first];
    t.lines.reserve(data.size());
    std::vector<std::size_t> longer{end}; // the starts, where blanks add to them
    for (const csv_record& row : data.rows) {
        for (std::size_t i = keeps_blanks ? row.blanks_above : 0; i > 0; --i, ++count) {
            t.lines.push_back(row.line - i);
            longer.push_back(end);
        }
        const std::size_t shift = cells.starts[row.first] - end;
        const std::size_t length = cells.starts[row.first + t.columns] - cells.starts[row.first];
        if (shift > 0) std::memmove(cells.text.data() + end, cells.text.data() + end + shift, length);
        for (std::size_t i = 0; i < t.columns; ++i, ++count) {
            if (cells.is_quoted(row.first + i)) mark_cell(quoted, count);
            if (!keeps_blanks) cells.starts[count] = cells.starts[row.first + i] - shift;
        }
        end += length;
        if (keeps_blanks) longer.push_back(end);
        t.lines.push_back(row.line);
    }
    if (keeps_blanks) cells.starts = std::move(longer);
    cells.starts.resize(count + 1);
    cells.starts.back() = end;
    cells.quoted = std::move(quoted);
    t.rows = t.lines.size();
}

/// Sets the columns and their names. Returns the record that every row must be as wide as.
csv_record take_columns(table& t, const table_body& body, const table_layout& layout) {
    const csv_records& records = *body.records;
    std::size_t model = layout.header.value_or(layout.first);
    const bool is_count = !layout.header && records.width(model) == 1 && body.first_sure < records.size() &&
                          (records.extent(model) == 0 || support::parse_number<std::size_t>(records.cell(model, 0)));
    if (is_count) model = body.first_sure;
    const bool is_padded = layout.header && body.numeric_columns > 0 && body.fits(model);
    t.columns = layout.has_row_names || is_padded ? body.width : records.width(model);
    if (layout.has_row_names) t.names.emplace_back();
    for (std::size_t i = 0; layout.header && t.names.size() < t.columns; ++i)
        t.names.emplace_back(records.cell(model, i));
    return records.width(model) == t.columns || body.first_sure == records.size() ? records.rows[model]
                                                                                  : records.rows[body.first_sure];
}

} // namespace

table read_csv(const support::mapped_file& file, const table_options& options) {
    const support::mapped_file decoded = decoded_text(file);
    const preamble top = read_preamble(decoded);
    const char separator = top.separator ? *top.separator : find_separator(top.rest);
    csv_records records = split_records(file, top.rest, top.lines + 1, separator, options.progress);
    file.require(records.size() > 0, "the file has no rows");

    const table_body body(records);
    std::vector<std::string> comment_names = names_in_comment(top.last_comment, separator, body.width);
    const table_layout layout = top.atoms ? table_layout{.header = {}, .end = records.size()}
                                          : find_layout(file, body, options, !comment_names.empty());
    file.require(layout.header || layout.first < layout.end, "no line is a row of numbers");
    table t{file};
    t.holds_labels = options.holds_labels;
    const csv_record model = take_columns(t, body, layout);
    if (t.names.empty() && comment_names.size() == t.columns) t.names = std::move(comment_names);
    note_skipped_lines(file, records, layout);

    records.rows.resize(layout.end);
    records.rows.erase(records.rows.begin(), records.rows.begin() + static_cast<std::ptrdiff_t>(layout.first));
    if (!layout.header) records.rows[0].blanks_above = 0;
    file.require(!top.atoms || top.atoms == records.size(), "line 1 promises ", top.atoms.value_or(0), " atoms, but ",
                 records.size(), " lines follow the comment; keep one whole frame of a trajectory");
    const bool counted = !top.atoms && remove_count_lines(file, records, t.columns);
    require_even_rows(t, records, body, model);
    move_cells(records, t);
    t.notations = find_notations(t, separator);
    if (top.atoms) {
        t.coordinates = {1, 2, 3};
    } else if (!options.holds_labels) {
        set_cloud_coordinates(t, counted);
    }
    return t;
}

std::string_view without_guard(std::string_view field) {
    return field.substr(field.starts_with('\'') && field.find_first_of(formula_starts) == 1 ? 1 : 0);
}

std::string csv_field(std::string_view text) {
    const bool formula = text.find_first_of(formula_starts) == 0;
    const bool seems_missing = !text.empty() && spells_missing_text(text);
    if (!formula && !seems_missing && text.find_first_of("\",;\t\r\n") == std::string_view::npos)
        return std::string(text);
    const std::string inert = support::concat(formula ? "'" : "", text);
    std::string field(csv_write(nullptr, 0, inert.data(), inert.size()), ' ');
    csv_write(field.data(), field.size(), inert.data(), inert.size());
    return field;
}

} // namespace starling::cli
