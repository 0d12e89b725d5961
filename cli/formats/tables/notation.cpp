#include "formats/tables/notation.hpp"

#include "formats/tables/encoding.hpp"
#include "formats/tables/table.hpp"
#include "formats/text.hpp"

#include <starling/support/notes.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace starling::cli {
namespace {

/// pandas' list, less None, and with the \N of SQL dumps.
constexpr auto missing_spellings =
    std::to_array<std::string_view>({"", "NA", "N/A", "n/a", "#N/A", "#N/A N/A", "#NA", "<NA>", "NaN", "nan", "-NaN",
                                     "-nan", "NULL", "null", "\\N", "1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN"});

char other_mark(char mark) {
    return mark == '.' ? ',' : '.';
}

std::size_t leading_digits(std::string_view text) {
    return static_cast<std::size_t>(std::ranges::find_if(text, [](char c) { return c < '0' || c > '9'; }) -
                                    text.begin());
}

/// The length of the thousands separator at the start. A plain space goes only with decimal commas, since "1 234" may
/// well be two numbers.
std::size_t group_mark_length(std::string_view text, char mark) {
    if (text.starts_with(other_mark(mark)) || text.starts_with('\'') || (mark == ',' && text.starts_with(' ')))
        return 1;
    for (const std::string_view wide : {"\u00A0", "\u202F", "\u2009", "\u2019"}) {
        if (text.starts_with(wide)) return wide.size();
    }
    return 0;
}

/// Reads a number with this decimal mark, whose whole part may be in groups of three.
std::optional<double> reading_with(std::string_view cell, char mark) {
    std::array<char, 128> plain; // NOLINT(cppcoreguidelines-pro-type-member-init): only what is written is read
    if (cell.size() > plain.size()) return support::parse_number<double>(cell);
    char* end = plain.data();
    const auto take = [&](std::size_t count) {
        end = std::copy_n(cell.data(), count, end);
        cell.remove_prefix(count);
    };
    if (cell.starts_with(' ') || cell.ends_with(' ')) cell = trimmed(cell);
    if (constexpr std::string_view minus = "\u2212"; cell.starts_with(minus)) {
        *end++ = '-';
        cell.remove_prefix(minus.size());
    } else if (cell.starts_with('-') || cell.starts_with('+')) {
        take(1);
    }
    const std::size_t first_group = leading_digits(cell);
    const bool may_group = first_group >= 1 && first_group <= 3 && cell[0] != '0';
    take(first_group);
    for (std::size_t length = 0;
         may_group && !cell.starts_with(mark) && (length = group_mark_length(cell, mark)) > 0;) {
        cell.remove_prefix(length);
        if (leading_digits(cell) != 3) return std::nullopt;
        take(3);
        if (cell.find_first_of("eE") != std::string_view::npos) return std::nullopt;
    }
    for (const char c : cell) {
        if (c == other_mark(mark)) return std::nullopt;
        *end++ = c == mark ? '.' : c;
    }
    return support::parse_number<double>({plain.data(), end});
}

/// What the cells of a column show, up to the first that is text.
struct notation_evidence {
    char mark = 0; ///< by the first cell that reads with only one
    bool grouped = false;
    bool is_text = false;
    bool has_whole = false;
    std::string_view doubtful; ///< the first cell with two readings

    void add(std::string_view cell) {
        if (is_text || (mark != 0 && (grouped || cell.find(other_mark(mark)) == std::string_view::npos))) return;
        const auto with_point = reading_with(cell, '.');
        const auto with_comma = reading_with(cell, ',');
        if (with_point.has_value() != with_comma.has_value()) {
            const char own = with_point ? '.' : ',';
            if (mark == 0) mark = own;
            grouped = own == mark && cell.find(other_mark(mark)) != std::string_view::npos;
        } else if (spells_missing(cell)) {
            return;
        } else if (with_point != with_comma) {
            if (doubtful.empty()) doubtful = cell;
        } else {
            (with_point ? has_whole : is_text) = true;
        }
    }
};

/// For a column whose only marks are in cells such as 1,234. `elsewhere` has the decimal marks of the other columns.
number_notation settle_doubt(const notation_evidence& column, std::string_view elsewhere, char separator) {
    const char own = column.doubtful.find(',') == std::string_view::npos ? '.' : ',';
    if (elsewhere == std::string_view(&own, 1) || (own == '.' && elsewhere.size() == 2)) return {own};
    if (elsewhere == "." && separator != ';') return {'.', true};
    if (elsewhere == "," && column.has_whole) return {',', true};
    if (!elsewhere.empty()) return {0};
    // Semicolons come from places where either mark is in use, but whole numbers do not come with three decimals.
    if (separator == ';') return {column.has_whole ? '\0' : own};
    return {own == '.' ? '.' : '\0'};
}

} // namespace

std::optional<double> number_in(std::string_view cell, number_notation notation) {
    const char mark = notation.decimal_mark;
    const bool may_be_doubtful =
        mark == 0 || (!notation.grouped && cell.find(other_mark(mark)) != std::string_view::npos);
    if (may_be_doubtful && has_two_readings(cell)) return std::nullopt;
    return reading_with(cell, mark == 0 ? '.' : mark);
}

bool spells_number(std::string_view cell) {
    const auto with_point = reading_with(cell, '.');
    return with_point ? !std::isnan(*with_point) : reading_with(cell, ',').has_value();
}

bool has_two_readings(std::string_view cell) {
    const auto with_point = reading_with(cell, '.');
    const auto with_comma = reading_with(cell, ',');
    return with_point && with_comma && *with_point != *with_comma && !std::isnan(*with_point);
}

bool spells_missing_text(std::string_view cell) {
    return cell.size() <= 8 && std::ranges::find(missing_spellings, cell) != missing_spellings.end();
}

bool spells_missing(std::string_view cell) {
    if (cell.size() > 12 || cell == "Na") return false; // sodium
    if (spells_missing_text(cell)) return true;
    constexpr auto in_any_case =
        std::to_array<std::string_view>({"", "na", "n/a", "nan", "+nan", "-nan(ind)", "null", "none", "missing"});
    return std::ranges::find(in_any_case, lower_case(trimmed(cell))) != in_any_case.end();
}

std::vector<number_notation> find_notations(const table& t, char separator) {
    if (separator != ';' && t.cells.text.find(',') == std::string::npos) return {};
    std::vector<notation_evidence> columns(t.columns);
    for (std::size_t row = 0; row < t.rows; ++row) {
        for (std::size_t column = 0; column < t.columns; ++column) columns[column].add(t.cell(row, column));
    }
    std::string marks;
    for (const char mark : {'.', ','}) {
        if (std::ranges::any_of(columns, [&](const auto& c) { return !c.is_text && c.mark == mark; })) marks += mark;
    }
    std::vector<number_notation> notations;
    bool noted = false;
    for (const notation_evidence& column : columns) {
        if (column.mark != 0 || column.doubtful.empty()) {
            notations.push_back({column.mark == 0 ? '.' : column.mark, column.grouped});
            continue;
        }
        notations.push_back(settle_doubt(column, marks, separator));
        const auto value = number_in(column.doubtful, notations.back());
        if (value && !column.is_text && (marks.empty() || notations.back().grouped) && !std::exchange(noted, true))
            support::note(t.file.name(), ": ", shown_cell(column.doubtful), " is read as ", *value,
                          ", and others like it in the same way");
    }
    return notations;
}

} // namespace starling::cli
