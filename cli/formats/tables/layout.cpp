#include "formats/tables/layout.hpp"

#include "formats/tables/column_names.hpp"
#include "formats/tables/encoding.hpp"
#include "formats/tables/numeric_header.hpp"
#include "formats/tables/text_cloud.hpp"
#include "formats/tables/titles.hpp"

#include <starling/support/notes.hpp>

namespace starling::cli {
namespace {

class layout_finder {
public:
    layout_finder(const support::mapped_file& file, const table_body& body, const table_options& options)
        : file_(&file), body_(&body), records_(body.records), options_(options),
          row_names_(starts_with_row_names(body)) {}

    table_layout find(bool has_names) {
        layout_.end = records_->size();
        if (body_->numeric_columns == 0) return of_text();
        while (layout_.end > body_->first_sure + 1 && is_footnote(*body_, layout_.end - 1)) --layout_.end;

        const auto names = find_names();
        if (names) {
            take_header(*names);
            skip_units();
        } else {
            while (layout_.first < body_->first_sure && is_title(*body_, layout_.first)) ++layout_.first;
            refuse_decimal_column();
        }
        // A padded line of metadata may stand above a header of numbers.
        const bool sparse = names && 2 * body_->count(*names).filled <= body_->extent && body_->extent > 3;
        if ((!names || sparse) && layout_.first < layout_.end && !options_.no_header)
            consider_first_row(options_.header && !names, has_names);
        return layout_;
    }

private:
    [[nodiscard]] bool lacks_one_name(std::size_t row) const {
        return row_names_ && records_->width(row) + 1 == body_->width;
    }

    void take_header(std::size_t row) {
        layout_.header = row;
        layout_.has_row_names = lacks_one_name(row);
        layout_.first = row + 1;
    }

    /// With no column of numbers, only its width sets a title apart.
    table_layout of_text() {
        std::size_t row = 0;
        while (records_->width(row) < body_->width && records_->extent(row) <= 1) ++row;
        layout_.first = row;
        if (!options_.no_header && (options_.header || body_->count(row).numbers == 0)) take_header(row);
        return layout_;
    }

    [[nodiscard]] bool could_be_names(std::size_t row, bool is_first) const {
        const record_counts counts = body_->count(row);
        if (lacks_one_name(row)) {
            const bool quoted = records_->is_quoted(row, 0);
            const bool above_data = row + 1 == body_->first_sure && records_->rows[row + 1].blanks_above == 0;
            if (counts.numbers > 0) return above_data && (options_.header || (quoted && !options_.no_header));
            return quoted || body_->width > 2 || (above_data && is_lone_text(*body_, row));
        }
        if (!body_->fits(row) || counts.numbers > 0 || is_lone_text(*body_, row)) return false;
        // The only numbers may be those of an index, which has no name.
        return counts.text_in_place > 0 || (is_first && body_->numeric_columns == 1 && body_->numeric[0] &&
                                            records_->cell(row, 0).empty() && is_text_cell(records_->cell(row, 1)));
    }

    /// The header among the records above the data, if there is one without numbers.
    [[nodiscard]] std::optional<std::size_t> find_names() const {
        std::optional<std::size_t> names;
        for (std::size_t row = 0, rivals = 0; row < body_->first_sure && rivals < 100; ++row) {
            if (could_be_names(row, !names)) {
                if (!names || gives_way(*body_, *names, row)) names = row;
                rivals = names == row ? 0 : rivals + 1;
            }
            if (spells_number(records_->cell(row, 0)) && body_->count(row).numbers > 1) break;
        }
        if (names && *names + 1 == body_->first_sure && records_->width(*names) == 1) refuse_decimal_column(*names);
        return names;
    }

    /// Below several rows of names, pandas puts the index's name in a row of its own.
    void skip_units() {
        const std::size_t row = layout_.first;
        if (row >= body_->first_sure || (options_.holds_labels && body_->width == 1)) return;
        const bool names_index = records_->cell(row - 1, 0).empty() && body_->numeric[0] && is_lone_text(*body_, row);
        if (names_index || is_units_row(*body_, row)) ++layout_.first;
    }

    void refuse_decimal_column() const {
        if (layout_.first > 0) refuse_decimal_column(layout_.first - 1);
    }

    /// One name above rows such as 19,47.
    void refuse_decimal_column(std::size_t name) const {
        if (records_->separator != ',' || body_->width != 2 || records_->width(name) != 1) return;
        if (name + 1 == records_->size() || records_->rows[name + 1].blanks_above > 0) return;
        for (std::size_t row = name + 1; row < layout_.end; ++row) {
            if (records_->is_quoted(row, 0) || !support::parse_number<long>(records_->cell(row, 0)) ||
                !support::parse_number<unsigned long>(records_->cell(row, 1)))
                return;
        }
        const std::size_t line = records_->rows[name].line;
        file_->fail("line ", line + 1, " has 2 fields, but line ", line, " has 1; if it is a number with a decimal ",
                    "comma, add a first line that reads sep=; and if that is a title, delete it");
    }

    void consider_first_row(bool is_header, bool has_names) {
        const std::size_t row = layout_.first;
        if (is_header) return take_header(row);
        if (has_names || records_->width(row) != body_->width) return;
        const first_row_kind kind = judge_first_row(*body_, row, has_cloud_extension(*file_));
        // A map of labels may well start with 0,1,2.
        if (options_.holds_labels && !(kind == first_row_kind::names && !spells_number(records_->cell(row, 0)))) return;
        const std::size_t line = records_->rows[row].line;
        if (kind == first_row_kind::names) {
            if (!is_placeholder_name(records_->cell(row, 0)))
                support::note(file_->name(), ": line ", line, " is taken as names; if it is a point, pass --no-header");
            take_header(row);
        } else if (kind == first_row_kind::ambiguous) {
            const std::string start = support::concat(records_->cell(row, 0), body_->width > 1 ? ", " : "",
                                                      records_->cell(row, 1), body_->width > 2 ? ", ..." : "");
            file_->fail("line ", line, ", ", shown_cell(start), ", may be a header with numbers, or a point; if it ",
                        "holds names, pass --header, and if it is a point, pass --no-header");
        } else if (kind == first_row_kind::probably_data) {
            support::note(file_->name(), ": the first row is taken as a point; if it holds names, pass --header");
        }
    }

    const support::mapped_file* file_;
    const table_body* body_;
    const csv_records* records_;
    table_options options_;
    bool row_names_;
    table_layout layout_;
};

} // namespace

table_layout find_layout(const support::mapped_file& file, const table_body& body, const table_options& options,
                         bool has_names) {
    return layout_finder(file, body, options).find(has_names);
}

} // namespace starling::cli
