#include "formats/tables/numeric_header.hpp"

#include "formats/tables/column_names.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <functional>
#include <limits>
#include <span>
#include <vector>

namespace starling::cli {
namespace {

bool is_monotonic(std::span<const double> x) {
    const auto always = [&](auto order) { return std::ranges::adjacent_find(x, std::not_fn(order)) == x.end(); };
    return x.size() > 1 && (always(std::less{}) || always(std::greater{}));
}

bool is_evenly_spaced(std::span<const double> x) {
    const auto differs = [&](double a, double b) { return !(std::abs((b - a) / (x[1] - x[0]) - 1) < 1e-6); };
    return x.size() > 1 && std::ranges::adjacent_find(x, differs) == x.end();
}

bool is_in_tens(std::span<const double> x) {
    return std::ranges::all_of(x, [](double value) { return std::fmod(value, 10) == 0; });
}

/// A first row beside some of the rows below it, in the columns where it has numbers.
class first_row_signs {
public:
    first_row_signs(const table_body& body, std::size_t row) : records_(body.records), row_(row) {
        for (std::size_t i = 0; i < body.width; ++i) (spells_number(top(i)) ? columns_ : others_).push_back(i);
        const std::size_t wanted = std::clamp<std::size_t>(100'000 / body.width, 3, 100);
        for (std::size_t r = row + 1; r < records_->size() && below_.size() < wanted; ++r) {
            if (records_->width(r) == body.width) below_.push_back(r);
        }
        values_ = numbers_of(row);
    }

    [[nodiscard]] bool can_judge() const { return !below_.empty() && !columns_.empty(); }
    [[nodiscard]] std::size_t numbers() const { return columns_.size(); }
    [[nodiscard]] bool is_ordered() const { return is_monotonic(values_); }

    [[nodiscard]] double least() const { return std::ranges::min(values_); }

    /// R quotes names, and never numbers.
    [[nodiscard]] bool is_quoted_alone() const {
        return std::ranges::all_of(columns_, [&](std::size_t i) { return records_->is_quoted(row_, i); }) &&
               all_below([&](std::size_t r, std::size_t i) { return !records_->is_quoted(r, i); }) &&
               std::ranges::none_of(columns_,
                                    [&](std::size_t i) { return top(i).find(',') != std::string_view::npos; });
    }

    /// Whether the numbers are spelt 0, 1, 2 and so on.
    [[nodiscard]] bool counts_from_zero() const {
        std::size_t next = 0;
        return std::ranges::all_of(columns_, [&](std::size_t i) { return top(i) == support::to_text(next++); });
    }

    [[nodiscard]] bool has_empty_corner() const { return top(0).empty() && !records_->cell(below_[0], 0).empty(); }

    /// Whether a cell is a name such as "class", which its column does not repeat.
    [[nodiscard]] bool has_common_name() const {
        return std::ranges::any_of(others_, [&](std::size_t i) {
            const auto repeats = [&](std::size_t r) { return records_->cell(r, i) == top(i); };
            return !top(i).empty() && is_common_name(top(i)) && std::ranges::none_of(below_, repeats);
        });
    }

    [[nodiscard]] bool has_text_above_numbers() const {
        return std::ranges::any_of(others_, [&](std::size_t i) {
            const auto is_number = [&](std::size_t r) { return spells_number(records_->cell(r, i)); };
            return is_text_cell(top(i)) && std::ranges::all_of(below_, is_number);
        });
    }

    /// Whether the numbers are whole, and all below them have a fraction or an exponent.
    [[nodiscard]] bool is_whole_above_reals() const {
        return std::ranges::none_of(columns_, [&](std::size_t i) { return is_real(row_, i); }) &&
               all_below([&](std::size_t r, std::size_t i) { return is_real(r, i); });
    }

    /// pandas writes a column either as whole numbers or as reals.
    [[nodiscard]] bool has_columns_of_one_type() const {
        return std::ranges::all_of(columns_, [&](std::size_t i) {
            const auto is_whole = [&](std::size_t r) { return spells_number(records_->cell(r, i)) && !is_real(r, i); };
            return std::ranges::none_of(below_, is_whole) ||
                   std::ranges::none_of(below_, [&](std::size_t r) { return is_real(r, i); });
        });
    }

    /// Whether each number is 100 or more, and over `factor` times the size of any below it.
    [[nodiscard]] bool exceeds_all(double factor) const {
        return least() >= 100 && all_below([&](std::size_t r, std::size_t i) {
                   return factor * std::abs(number(r, i)) < number(row_, i);
               });
    }

    /// Whether the row has this pattern, and no row below has.
    [[nodiscard]] bool is_alone_in(bool (*pattern)(std::span<const double>)) const {
        return pattern(values_) && std::ranges::none_of(below_, [&](std::size_t r) { return pattern(numbers_of(r)); });
    }

    /// Whether the rows below go on in the same steps, as in a grid or a made-up example.
    [[nodiscard]] bool is_continued() const {
        return numbers() > 1 && std::ranges::all_of(below_, [&](std::size_t r) {
                   const std::vector<double> x = numbers_of(r);
                   return is_evenly_spaced(x) && x[1] - x[0] == values_[1] - values_[0];
               });
    }

private:
    [[nodiscard]] std::string_view top(std::size_t column) const { return records_->cell(row_, column); }

    [[nodiscard]] bool is_real(std::size_t row, std::size_t column) const {
        const std::string_view cell = records_->cell(row, column);
        return cell.find_first_of(".,eE") != std::string_view::npos && spells_number(cell);
    }

    [[nodiscard]] double number(std::size_t row, std::size_t column) const {
        const std::string_view cell = records_->cell(row, column);
        const char mark = cell.find(',') == std::string_view::npos ? '.' : ',';
        return number_in(cell, {mark}).value_or(std::numeric_limits<double>::quiet_NaN());
    }

    [[nodiscard]] std::vector<double> numbers_of(std::size_t row) const {
        std::vector<double> x(columns_.size());
        std::ranges::transform(columns_, x.begin(), [&](std::size_t i) { return number(row, i); });
        return x;
    }

    /// Missing cells do not count.
    template <std::predicate<std::size_t, std::size_t> Test>
    [[nodiscard]] bool all_below(const Test& test) const {
        return std::ranges::all_of(below_, [&](std::size_t r) {
            return std::ranges::all_of(
                columns_, [&](std::size_t i) { return spells_missing(records_->cell(r, i)) || test(r, i); });
        });
    }

    const csv_records* records_;
    std::size_t row_;
    std::vector<std::size_t> columns_;
    std::vector<std::size_t> others_;
    std::vector<std::size_t> below_;
    std::vector<double> values_;
};

/// The signs of pandas' header for columns that have no names.
int numbering_signs(const first_row_signs& row) {
    if (!row.counts_from_zero()) return 0;
    if (row.has_empty_corner()) return 2;
    if (!row.has_columns_of_one_type() || row.is_continued()) return 0;
    if (row.is_whole_above_reals()) return row.numbers() > 2 ? 2 : 1;
    return row.numbers() > 1 ? 1 : 0;
}

/// The signs of an axis, such as wavelengths or years.
int axis_signs(const first_row_signs& row) {
    if (!row.is_ordered()) return 0;
    const std::size_t count = row.numbers();
    const bool large = row.exceeds_all(10) || (count > 4 && row.exceeds_all(1));
    const bool regular =
        (count > 7 && row.is_alone_in(is_monotonic)) || (count > 4 && row.is_alone_in(is_evenly_spaced));
    const bool whole =
        count > 2 && row.is_whole_above_reals() && (large || regular || row.is_alone_in(is_evenly_spaced));
    const bool cornered = count > 2 && row.has_empty_corner();
    const bool named = count > 2 && row.has_common_name();
    const bool long_grid = count > 7 && row.least() >= 100 && row.is_alone_in(is_evenly_spaced);
    const std::array signs{large, large && count > 4, regular, whole, cornered, named, long_grid};
    const bool round =
        count > 2 && row.least() >= 100 && (row.is_whole_above_reals() || (count > 3 && row.is_alone_in(is_in_tens)));
    return std::max(static_cast<int>(std::ranges::count(signs, true)), round ? 1 : 0);
}

} // namespace

first_row_kind judge_first_row(const table_body& body, std::size_t row, bool is_cloud) {
    const first_row_signs top(body, row);
    if (!top.can_judge()) return first_row_kind::data;
    if (top.numbers() > 1 && top.is_quoted_alone()) return first_row_kind::names;
    const int signs = std::max(numbering_signs(top), is_cloud ? 0 : axis_signs(top)) +
                      (top.has_common_name() || top.has_text_above_numbers() ? 1 : 0);
    if (signs > 0) return signs > 1 ? first_row_kind::names : first_row_kind::ambiguous;
    const bool odd = top.is_ordered() && (top.exceeds_all(1) || (top.numbers() > 2 && top.counts_from_zero()));
    return odd ? first_row_kind::probably_data : first_row_kind::data;
}

} // namespace starling::cli
