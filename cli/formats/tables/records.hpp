#pragma once

#include "formats/tables/table.hpp"

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace starling::cli {

/// A row of a CSV, which may be a title, a header or data.
struct csv_record {
    std::size_t first = 0; ///< its place among the cells
    std::size_t line = 0;  ///< where it begins, from 1
    std::uint32_t width = 0;
    std::uint32_t blanks_above = 0; ///< blank rows since the last record
};

/// The rows of a CSV that are not blank. A lone "" counts as one, since that is how pandas writes a missing value.
struct csv_records {
    char separator = ',';
    text_cells cells;
    std::vector<csv_record> rows;
    std::vector<std::size_t> separator_lines; ///< the lines that hold only separators

    [[nodiscard]] std::size_t size() const { return rows.size(); }
    [[nodiscard]] std::size_t width(std::size_t row) const { return rows[row].width; }

    /// Empty beyond the end of the row.
    [[nodiscard]] std::string_view cell(std::size_t row, std::size_t column) const {
        return column < width(row) ? cells[rows[row].first + column] : std::string_view();
    }

    [[nodiscard]] bool is_quoted(std::size_t row, std::size_t column) const {
        return column < width(row) && cells.is_quoted(rows[row].first + column);
    }

    /// The width without the empty cells at the end.
    [[nodiscard]] std::size_t extent(std::size_t row) const {
        std::size_t count = width(row);
        while (count > 0 && cell(row, count - 1).empty()) --count;
        return count;
    }
};

inline void mark_cell(std::vector<bool>& marks, std::size_t cell) {
    if (marks.size() <= cell) marks.resize(2 * cell + 1);
    marks[cell] = true;
}

/// Splits `text`, which is the part of `file` that starts at `first_line`.
csv_records split_records(const support::mapped_file& file, std::string_view text, std::size_t first_line,
                          char separator, bool show_progress);

} // namespace starling::cli
