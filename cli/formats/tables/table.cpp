#include "formats/tables/table.hpp"

#include "formats/clouds/cloud.hpp"
#include "formats/tables/csv.hpp"
#include "formats/text.hpp"

#include <starling/detail/memory.hpp>
#include <starling/detail/npy.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>

namespace starling::cli {
namespace {

using detail::concat;

table npy_table(const detail::mapped_file& file) {
    const detail::stored_array array = detail::read_npy(file);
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

[[noreturn]] void refuse_cell(const table& t, std::size_t row, std::size_t column) {
    const std::string_view cell = t.cell(row, column);
    if (cell.empty()) t.file.fail(t.place(row, column), " is empty; drop or fill that row");
    const auto why = [&]() -> std::string_view {
        if (t.holds_labels) return "number the classes from 1, with 0 for no label";
        if (cell.find_first_not_of("+-0123456789.,eE ") == std::string_view::npos) {
            return "write numbers as 1234.5, with a decimal point and no thousands separator, and within a double's "
                   "range";
        }
        if (row > 0) return "drop or fill that row";
        if (t.names.empty()) return "if this row holds names, pass --header; to leave a column out, pass --columns";
        if (t.rows > 1 && detail::parse_number<double>(t.cell(1, column))) {
            return "if the header has a title above it or units below it, delete that line";
        }
        return "pick the columns of numbers with --columns";
    };
    t.file.fail(t.place(row, column), ": ", shown(cell), " is not a number; ", why());
}

/// Fills `count` numbers, `step` apart, from the rows that start at `first`.
template <real Scalar>
void convert(const table& t, std::size_t column, std::size_t first, std::size_t count, Scalar* to, std::size_t step,
             bool gaps) {
    if (t.is_text()) {
        for (std::size_t i = 0; i < count; ++i) {
            const auto value = detail::parse_number<Scalar>(t.cell(first + i, column));
            if (!value && !(gaps && t.cell(first + i, column).empty())) refuse_cell(t, first + i, column);
            to[i * step] = value.value_or(std::numeric_limits<Scalar>::quiet_NaN());
        }
        return;
    }
    if (const auto row = t.stored[column].convert(first, count, to, step))
        t.file.fail(t.place(*row, column),
                    " is too long: a double holds whole numbers only below 2^53; subtract an offset");
}

} // namespace

std::string table::place(std::size_t row, std::size_t column) const {
    return concat("row ", row, lines.empty() ? "" : concat(" (line ", lines[row], ")"), ", column ",
                  names.empty() || names[column].empty() ? concat(column) : shown(names[column]));
}

bool table::is_single_precision(std::span<const std::size_t> picked) const {
    return !is_text() &&
           std::ranges::all_of(picked, [&](std::size_t column) { return stored[column].is_single_precision(); });
}

template <real Scalar>
row_matrix<Scalar> table::numbers(std::span<const std::size_t> picked, bool gaps) const {
    const std::size_t width = picked.size();
    detail::require_memory(static_cast<double>(rows) * static_cast<double>(width * sizeof(Scalar)), file.name());
    row_matrix<Scalar> matrix(rows, width);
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

table read_table(const detail::mapped_file& file, const table_options& options) {
    const std::string extension = extension_of(file.name());
    const std::string_view bytes = file.bytes();
    if (bytes.starts_with(detail::npy_magic) || extension == ".npy" || extension == ".npz") return npy_table(file);
    if (auto cloud = read_cloud(file, options)) return *std::move(cloud);
    return read_csv(file, options);
}

} // namespace starling::cli
