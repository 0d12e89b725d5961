#include "formats/tables/separator.hpp"

#include "formats/tables/notation.hpp"
#include "formats/text.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

namespace starling::cli {
namespace {

/// In a tie the earlier wins.
constexpr std::string_view separator_choices = "\t;,| ";
constexpr std::size_t separator_sample = 200'000;

bool holds(std::string_view text, char c) {
    return text.find(c) != std::string_view::npos;
}

/// Takes a row, which may span lines, and returns it with the text between its quotes left out, unless that is a
/// number.
std::string take_unquoted_row(std::string_view& text) {
    std::string row;
    while (!text.empty() && text[0] != '\n' && text[0] != '\r' && row.size() < separator_sample) {
        const bool opens = text[0] == '"' && (row.empty() || row.back() == '"' || holds(separator_choices, row.back()));
        const std::size_t length = opens ? std::min(text.find('"', 1), text.size() - 1) + 1 : 1;
        if (opens) {
            row += length > 1 && spells_number(text.substr(1, length - 2)) ? "\"0\"" : "\"\"";
        } else {
            row += text[0];
        }
        text.remove_prefix(length);
    }
    take_line(text);
    return row;
}

/// The first row, and those at the end, where no title is; but quotes can be followed only from the start.
std::vector<std::string> sample_rows(std::string_view text) {
    std::vector<std::string> rows;
    if (text.size() > separator_sample) {
        std::string_view tail = text.substr(text.size() - separator_sample);
        take_line(tail);
        if (tail.size() > separator_sample / 2 && !holds(tail, '"')) {
            rows.push_back(take_unquoted_row(text));
            text = tail;
        }
    }
    for (const std::size_t size = text.size();
         !text.empty() && (size - text.size() < separator_sample || rows.size() < 5);) {
        if (std::string row = take_unquoted_row(text); !trimmed(row).empty()) rows.push_back(std::move(row));
    }
    if (rows.size() > 100) rows.erase(rows.begin() + 1, rows.end() - 99);
    return rows;
}

/// Whether a row's commas could all be decimal ones, as in "0,5 1,5 oak".
bool has_only_decimal_commas(std::string_view row) {
    return std::ranges::all_of(support::words(row), [](std::string_view word) {
        return !holds(word, ',') || (word.front() != ',' && word.back() != ',' && !holds(word, '.') &&
                                     std::ranges::count(word, ',') == 1 && spells_number(word));
    });
}

/// Whether a name stands above one column of decimal commas, and not a title above two columns of whole numbers.
bool is_column_of_decimals(const std::vector<std::string>& rows) {
    if (holds(rows[0], ',') || spells_number(trimmed(rows[0]))) return false;
    return trimmed(rows[0]) == "\"\"" || std::any_of(rows.begin() + 1, rows.end(), [](std::string_view row) {
               const std::size_t comma = row.find(',');
               if (comma == std::string_view::npos) return spells_number(trimmed(row)) || spells_missing(row);
               return row.starts_with("-0,") || (row[comma + 1] == '0' && trimmed(row.substr(comma)).size() > 2);
           });
}

bool is_plain_number(std::string_view word) {
    return support::parse_number<double>(word).has_value();
}

bool is_separated_by(std::string_view row, char separator) {
    if (!holds(trimmed(row), separator)) return false;
    if (separator != '|') return true;
    const auto words = support::words(row);
    return std::ranges::none_of(words, is_plain_number) || std::ranges::count(words, "|") > 0;
}

/// Whether the rows are numbers that spaces part in some places, and tabs in others.
bool mixes_blanks(const std::vector<std::string>& rows) {
    const std::size_t width = support::words(rows.back()).size();
    const auto is_as_wide = [&](std::string_view row) { return support::words(row).size() == width; };
    return std::all_of(rows.begin() + 1, rows.end(), is_as_wide) &&
           std::ranges::any_of(rows, [&](std::string_view row) {
               return is_as_wide(row) && support::words(row, "\t").size() < width &&
                      std::ranges::all_of(support::words(row), is_plain_number);
           });
}

/// 1 for a row without numbers; most for one that has little else.
std::size_t likeness_to_data(std::string_view row) {
    const auto words = support::words(row, "\t;,| \"");
    const auto numbers = static_cast<std::size_t>(std::ranges::count_if(words, spells_number));
    return 1 + numbers * (numbers > 1 && 2 * numbers > words.size() ? 300 : 10);
}

/// Tells commas between fields from decimal ones.
char separator_among_commas(const std::vector<std::string>& rows, bool by_blanks) {
    const auto first = std::ranges::find_if(rows, [](std::string_view row) {
        return std::ranges::any_of(support::words(row), spells_number) && holds(row, ',');
    });
    if (first == rows.end()) return ',';
    auto from = first;
    while (from != rows.begin() && spells_number(trimmed(from[-1]))) --from;
    if (from != rows.begin()) --from;
    if (!std::all_of(from, rows.end(), has_only_decimal_commas)) return ',';
    if (by_blanks && support::words(*first).size() > 1) return ' ';
    return is_column_of_decimals({from, rows.end()}) ? no_separator : ',';
}

} // namespace

char find_separator(std::string_view text) {
    const std::vector<std::string> rows = sample_rows(text);
    const bool has_inner_tab = std::ranges::any_of(rows, [](const auto& row) { return is_separated_by(row, '\t'); });
    std::array<std::size_t, separator_choices.size()> votes{};
    std::size_t all_votes = 0;
    bool blanks_part_numbers = false;
    for (const std::string& row : rows) {
        const std::size_t weight = likeness_to_data(row);
        const bool several_words = support::words(row).size() > 1;
        all_votes += weight;
        for (std::size_t i = 0; i + 1 < votes.size(); ++i)
            votes[i] += is_separated_by(row, separator_choices[i]) ? weight : 0;
        if (several_words) votes.back() += weight;
        if (!several_words && has_inner_tab && holds(row, '\t')) votes.front() += weight;
        blanks_part_numbers = blanks_part_numbers || (several_words && weight > 1);
    }
    // A title with commas may stand above any table, but blanks are also found within the fields of any.
    const auto* const most = std::max_element(votes.begin(), votes.end() - 1);
    const char best = separator_choices[static_cast<std::size_t>(most - votes.data())];
    const bool by_blanks = blanks_part_numbers && 2 * votes.back() >= all_votes;
    if (*most == 0 || (2 * *most <= all_votes && (by_blanks || 4 * *most < all_votes)))
        return by_blanks ? ' ' : no_separator;
    if (best == '\t' && mixes_blanks(rows)) return ' ';
    return best == ',' ? separator_among_commas(rows, by_blanks) : best;
}

} // namespace starling::cli
