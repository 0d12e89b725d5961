#pragma once

#include <asyncopt/detail/journal/csv_rows.hpp>
#include <asyncopt/detail/journal/old_result_columns.hpp>
#include <asyncopt/detail/journal/outcome_text.hpp>
#include <asyncopt/detail/journal/text_cell.hpp>
#include <asyncopt/outcome.hpp>
#include <asyncopt/read_results.hpp>
#include <asyncopt/spaces/box.hpp>
#include <starling/detail/compiled.hpp>
#include <starling/error.hpp>
#include <starling/support/mapped_file.hpp>
#include <starling/support/require.hpp>
#include <starling/support/text.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace starling::asyncopt {

namespace detail {

/// Turns the rows of a table into old results. Its calls throw argument_error.
template <starling::detail::lazy Lazy = void>
class old_result_reader {
    using column = old_result_columns::column;

public:
    /// `given` has NaN for a parameter without a given value.
    old_result_reader(old_result_columns header, const box& space, Eigen::VectorXd given, bool decimal_commas)
        : header_(std::move(header)), space_(&space), defaults_(std::move(given)), decimal_commas_(decimal_commas) {
        if (header_.has("checksum"))
            std::tie(event_, parts_) = std::pair(header_.take("event"), header_.take("constraints"));
        for (Eigen::Index i = 0; i < space.dimension(); ++i) {
            const parameter& p = space[i];
            parameters_.push_back(header_.take(space, i));
            if (std::isnan(defaults_[i]) && value_count(p) == 1) defaults_[i] = inactive_value(p);
            if (!parameters_.back() && std::isnan(defaults_[i]) && !p.condition) refuse_missing(i);
        }
        if (std::ranges::any_of(header_.names(), [](std::string_view name) { return name.starts_with("params_"); }))
            state_ = header_.take("state"); // Optuna's
        value_ = header_.take("value");
        violation_ = header_.take("violation");
        seconded_ = header_.take("seconded");
        objectives_ =
            header_.has("values_0") ? header_.take_numbered("values_", 0) : header_.take_numbered("objective_", 1);
        inequalities_ = header_.take_numbered("constraint_", 1);
        equalities_ = header_.take_numbered("equality_", 1);
        for (const std::size_t other : header_.other_parameters()) others_.emplace_back(other, "");
    }

    [[nodiscard]] bool is_journal() const { return event_.has_value(); }

    std::optional<old_result> read(std::vector<std::string>& cells) {
        const std::size_t width = header_.names().size();
        support::require(cells.size() <= width ||
                             std::all_of(cells.begin() + std::ssize(header_.names()), cells.end(), is_missing),
                         "it has ", cells.size(), " cells, and the header has ", width);
        cells.resize(width);
        if (event_ && cells[*event_] != "tell" && cells[*event_] != "old") return std::nullopt;
        if (state_ && !cells[*state_].ends_with("COMPLETE")) return std::nullopt;
        outcome result = result_of(cells);
        if (result.failed() && (!value_ || !std::isfinite(number(cells, *value_)))) return std::nullopt;
        if (seconded_ && number(cells, *seconded_) < 0) return std::nullopt;
        for (auto& [other, first] : others_) {
            if (first.empty()) first = cells[other];
            support::require(cells[other].empty() || cells[other] == first, "the parameter in the column '",
                             header_.names()[other],
                             "' varies, and this run has none of that name; add it, if only with a fixed value");
        }
        Eigen::VectorXd x = defaults_;
        for (Eigen::Index i = 0; const column& own : parameters_) {
            if (own && !(*space_)[i].is_choice() && !is_missing(cells[*own])) x[i] = number(cells, *own);
            if (own && (*space_)[i].is_choice()) x[i] = option_in((*space_)[i], cells[*own], x[i]);
            ++i;
        }
        for (Eigen::Index i = 0; const column& own : parameters_) {
            if (!own && std::isnan(x[i]) && space_->active(x, i)) refuse_missing(i);
            ++i;
        }
        return old_result{std::move(x), std::move(result)};
    }

private:
    [[noreturn]] void refuse_missing(Eigen::Index i) const {
        support::refuse("it has no column for the parameter ", name_of((*space_)[i], i),
                        "; add one, or give the value that it had in all these results");
    }

    static bool is_missing(std::string_view cell) {
        constexpr std::array<std::string_view, 7> words{"", "na", "nan", "n/a", "#n/a", "null", "none"};
        return cell.size() < 5 && std::ranges::count(words, folded(cell)) > 0;
    }

    [[nodiscard]] std::string with_point(std::string cell) const {
        if (decimal_commas_) std::ranges::replace(cell, ',', '.');
        return cell;
    }

    [[nodiscard]] double number(const std::vector<std::string>& cells, std::size_t at) const {
        if (is_missing(cells[at])) return NAN;
        const std::optional<double> read = support::parse_number<double>(with_point(cells[at]));
        support::require(read.has_value(), "'", support::printable(cells[at].substr(0, 40)), "' in the column '",
                         support::printable(header_.names()[at]), "' is not a number");
        return read.value_or(0);
    }

    [[nodiscard]] std::vector<double> numbers(const std::vector<std::string>& cells,
                                              std::span<const std::size_t> at) const {
        std::vector<double> all(at.size());
        std::ranges::transform(at, all.begin(), [&](std::size_t one) { return number(cells, one); });
        return all;
    }

    /// A cell as `read_text_cell` would read it before its quotes were taken off.
    static std::string journal_text(std::string_view cell) {
        std::string written = "\"";
        for (const char c : cell) written.append(c == '"' ? 2 : 1, c);
        return read_text_cell(written + "\"");
    }

    /// NaN for what is no option. pandas leaves a cell empty that has said None or NA, and a spreadsheet changes the
    /// case of True.
    [[nodiscard]] double option_in(const parameter& p, const std::string& cell, double otherwise) const {
        for (const std::string& text : {cell, journal_text(cell), with_point(cell)}) {
            if (const option* const named = p.option_named(text)) return named->value;
        }
        const auto alike = [&](const option& one) {
            return is_missing(cell) ? is_missing(one.text) : folded(one.text) == folded(cell);
        };
        if (std::ranges::count_if(p.options, alike) == 1) return std::ranges::find_if(p.options, alike)->value;
        return is_missing(cell) ? otherwise : NAN;
    }

    [[nodiscard]] outcome result_of(const std::vector<std::string>& cells) const {
        const double value = value_ ? number(cells, *value_) : NAN;
        if (parts_) {
            const std::string text = folded(cells[*parts_]) == "nan" ? "" : cells[*parts_];
            return read_parts<Lazy>(value, text.find(' ') == std::string::npos ? with_point(text) : journal_text(text));
        }
        std::vector<double> inequalities = numbers(cells, inequalities_);
        if (violation_ && inequalities.empty() && equalities_.empty() && number(cells, *violation_) > 0)
            inequalities.push_back(number(cells, *violation_));
        return constrained(objectives_.empty() ? value : objectives(numbers(cells, objectives_)),
                           std::move(inequalities), numbers(cells, equalities_));
    }

    old_result_columns header_;
    const box* space_;
    Eigen::VectorXd defaults_;
    bool decimal_commas_;
    std::vector<column> parameters_;
    column event_;
    column state_;
    column parts_;
    column value_;
    column violation_;
    column seconded_;
    std::vector<std::size_t> objectives_;
    std::vector<std::size_t> inequalities_;
    std::vector<std::size_t> equalities_;
    std::vector<std::pair<std::size_t, std::string>> others_; ///< parameters that the space lacks, and their first cell
};

/// Reads up to the header, which is the first of 50 rows that names the value, between commas, semicolons or tabs.
inline std::optional<csv_rows> find_header(std::string_view table, std::vector<std::string>& cells) {
    std::array candidates{csv_rows(table, ','), csv_rows(table, ';'), csv_rows(table, '\t')};
    for (int row = 0; row < 50; ++row) {
        for (csv_rows& rows : candidates) {
            if (!rows.next(cells) || cells.size() < 2) continue;
            const old_result_columns header(cells);
            if (header.has("value") || header.has("objective_1") || header.has("values_0")) return rows;
        }
    }
    return std::nullopt;
}

inline Eigen::VectorXd given_point(const box& space, const given_values& given) {
    Eigen::VectorXd x = Eigen::VectorXd::Constant(space.dimension(), NAN);
    for (const auto& [name, text] : given) {
        const Eigen::Index i = space.index(name);
        const option* const named = space[i].option_named(text);
        x[i] = named != nullptr       ? named->value
               : space[i].is_choice() ? NAN
                                      : support::parse_number<double>(text).value_or(NAN);
        support::require(!std::isnan(x[i]), "asyncopt::read_results: the value '", text, "' that is given for ", name,
                         " is ", space[i].is_choice() ? "none of its options" : "not a number");
    }
    return x;
}

} // namespace detail

template <starling::detail::lazy Lazy>
std::vector<old_result> parse_results(std::string_view table, std::string_view name, const box& space,
                                      const given_values& given) {
    Eigen::VectorXd defaults = detail::given_point(space, given);
    std::vector<std::string> cells;
    std::optional<detail::csv_rows> rows = detail::find_header(table, cells);
    if (!rows) {
        throw file_error(
            support::concat(name, ": it has no header with a column 'value' or 'objective_1'; give a journal, or "
                                  "CSV in UTF-8 with such a column and one for each parameter"));
    }
    std::vector<old_result> results;
    try {
        detail::old_result_reader<Lazy> reader(detail::old_result_columns(cells), space, std::move(defaults),
                                               rows->separator() != ',');
        for (const std::size_t width = cells.size(); rows->next(cells);) {
            if (reader.is_journal() && rows->unterminated() && cells.size() < width) break; // a torn line
            support::require(!rows->open_quote(), "a quote is never closed");
            if (auto old = reader.read(cells)) results.push_back(std::move(*old));
        }
    } catch (const argument_error& problem) {
        throw file_error(support::concat(name, ": line ", rows->line(), ": ", problem.what()));
    }
    if (results.empty()) throw file_error(support::concat(name, ": it has no result with a value"));
    return results;
}

template <starling::detail::lazy Lazy>
std::vector<old_result> read_results(const std::filesystem::path& path, const box& space, const given_values& given) {
    const support::mapped_file file(path);
    return parse_results<Lazy>(file.bytes(), file.name(), space, given);
}

} // namespace starling::asyncopt
