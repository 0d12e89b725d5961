#include "formats/tables/table.hpp"

#include "formats/clouds/cloud.hpp"
#include "formats/foreign.hpp"
#include "formats/tables/csv.hpp"
#include "formats/tables/encoding.hpp"
#include "formats/text.hpp"

#include "formats/npy.hpp"
#include <starling/support/memory.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>

namespace starling::cli {
namespace {

using support::concat;

table npy_table(const support::mapped_file& file) {
    const stored_array array = read_npy(file);
    file.require(array.shape.size() == 1 || array.shape.size() == 2, "the array has ", array.shape.size(),
                 " axes; reshape it so that each point is a row");
    table t{file, array.shape[0], array.shape.size() == 2 ? array.shape[1] : 1};
    file.require(t.columns >= 1 && t.columns <= max_columns, "the array has ", t.columns, " columns; use 1 to ",
                 max_columns, ", with each point in a row");
    for (std::size_t column = 0; column < t.columns; ++column) {
        t.stored.push_back({array.data + column * array.steps.back(), array.steps[0], array.format});
    }
    return t;
}

std::string_view remedy_for_cell(const table& t, std::size_t row, std::size_t column) {
    const std::string_view cell = t.cell(row, column);
    if (spells_number(cell)) return "the column has both decimal points and decimal commas, so write all with points";
    if (t.holds_labels) return "a matrix of labels holds numbers from 1, and 0 for no label";
    const bool has_digit = cell.find_first_of("0123456789") != std::string_view::npos;
    if (has_digit && cell.find_first_not_of("+-0123456789.,eE ") == std::string_view::npos && cell.size() < 8) {
        return "write numbers as 1234.5, with a decimal point and no thousands separator, and within a double's range";
    }
    std::size_t next = row + 1;
    while (next < t.rows && next < row + 100 && !t.number(next, column)) ++next;
    if (row == 0 && (next == t.rows || !t.number(next, column))) {
        return t.names.empty() ? "if this row holds names, pass --header; to leave a column out, pass --columns"
                               : "pick the columns of numbers with --columns";
    }
    if (row > 0) return "correct it, or write NA for a missing value";
    if (t.names.empty()) return "if this row holds names, pass --header; otherwise correct it, or write NA";
    return "if the header has a title above it or units below it, delete that line; otherwise correct it, or write NA";
}

[[noreturn]] void refuse_cell(const table& t, std::size_t row, std::size_t column) {
    const std::string_view cell = t.cell(row, column);
    const std::string place = t.place(row, column);
    if (t.is_missing(row, column)) {
        t.file.fail(place, " is ", cell.empty() ? "empty" : shown_cell(cell), "; drop or fill that row");
    }
    if (has_two_readings(cell)) {
        t.file.fail(place, ": ", shown_cell(cell), " may have a decimal mark or a thousands separator; save the file ",
                    "without thousands separators, or if it is a decimal mark, give the numbers a fourth decimal");
    }
    t.file.fail(place, ": ", shown_cell(cell), " is not a number; ", remedy_for_cell(t, row, column));
}

[[noreturn]] void refuse_long_number(const table& t, std::size_t row, std::size_t column) {
    t.file.fail(t.place(row, column), " is too long: a double holds whole numbers only below 2^53; subtract an offset");
}

/// Whether a cell spells out a whole number, such as a time in nanoseconds, of which `value` has lost digits.
bool has_lost_digits(std::string_view cell, double value) {
    cell.remove_prefix(std::min(cell.find_first_not_of("+-0"), cell.size()));
    return cell.size() <= 20 && cell.find_first_not_of("0123456789") == std::string_view::npos &&
           support::to_text(std::abs(value), std::chars_format::fixed, 0) != cell;
}

double text_number(const table& t, std::size_t row, std::size_t column, bool gaps) {
    const auto value = t.number(row, column);
    if (!value) {
        if (!t.is_missing(row, column) || !(gaps || support::parse_number<double>(t.cell(row, column))))
            refuse_cell(t, row, column);
        return std::numeric_limits<double>::quiet_NaN();
    }
    if (std::abs(*value) >= 0x1p53 && has_lost_digits(t.cell(row, column), *value)) refuse_long_number(t, row, column);
    return *value;
}

/// Fills `count` numbers, `step` apart, from the rows that start at `first`.
template <real Scalar>
void convert(const table& t, std::size_t column, std::size_t first, std::size_t count, Scalar* to, std::size_t step,
             bool gaps) {
    if (t.is_text()) {
        for (std::size_t i = 0; i < count; ++i)
            to[i * step] = static_cast<Scalar>(text_number(t, first + i, column, gaps));
    } else if (const auto row = t.stored[column].convert(first, count, to, step)) {
        refuse_long_number(t, *row, column);
    }
}

} // namespace

std::optional<double> table::number(std::size_t row, std::size_t column) const {
    std::optional<double> value;
    if (is_text()) {
        const number_notation notation = notations.empty() ? number_notation{} : notations[column];
        if (notation.decimal_mark == '.') value = support::parse_number<double>(cell(row, column));
        if (!value) value = number_in(cell(row, column), notation);
    } else {
        static_cast<void>(stored[column].convert(row, 1, &value.emplace(), 1));
    }
    return value && std::isnan(*value) ? std::nullopt : value;
}

bool table::is_missing(std::size_t row, std::size_t column) const {
    return is_text() ? spells_missing(cell(row, column)) : !number(row, column);
}

std::string table::place(std::size_t row, std::size_t column) const {
    return concat("row ", row, lines.empty() ? "" : concat(" (line ", lines[row], ")"), ", column ",
                  names.empty() || names[column].empty() ? concat(column) : shown_cell(names[column]));
}

bool table::is_single_precision(std::span<const std::size_t> picked) const {
    return !is_text() &&
           std::ranges::all_of(picked, [&](std::size_t column) { return stored[column].is_single_precision(); });
}

template <real Scalar>
row_matrix<Scalar> table::numbers(std::span<const std::size_t> picked, bool gaps) const {
    const std::size_t width = picked.size();
    support::require_memory(static_cast<double>(rows) * static_cast<double>(width * sizeof(Scalar)), file.name());
    row_matrix<Scalar> matrix(rows, width);
    support::prefer_huge_pages(matrix.data(), rows * width);
    constexpr std::size_t block = 256; // rows that stay in the cache from one column to the next
    for (std::size_t first = 0; first < rows; first += block) {
        const std::size_t count = std::min(block, rows - first);
        Scalar* const to = matrix.data() + first * width;
        for (std::size_t j = 0; j < width; ++j) convert(*this, picked[j], first, count, to + j, width, gaps);
        for (std::size_t i = 0; i < count * width && !gaps; ++i) {
            if (std::isfinite(to[i])) continue;
            file.fail(place(first + i / width, picked[i % width]), " is ", std::isnan(to[i]) ? "NaN" : "infinite",
                      "; drop or fill that row");
        }
    }
    return matrix;
}

template row_matrix<float> table::numbers(std::span<const std::size_t>, bool) const;
template row_matrix<double> table::numbers(std::span<const std::size_t>, bool) const;

table read_table(const support::mapped_file& file, const table_options& options) {
    const std::string extension = extension_of(file.name());
    const std::string_view bytes = file.bytes();
    if (bytes.starts_with(npy_magic)) return npy_table(file);
    refuse_foreign(file);
    refuse_raster(file);
    if (extension == ".npy" || extension == ".npz") return npy_table(file);
    if (auto cloud = read_cloud(file, options)) return *std::move(cloud);
    return read_csv(file, options);
}

} // namespace starling::cli
