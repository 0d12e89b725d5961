#pragma once

#include "formats/tables/records.hpp"

#include <cstddef>
#include <vector>

namespace starling::cli {

/// What a record holds, in all its cells and in those that lie in the body's columns of numbers.
struct record_counts {
    std::size_t filled = 0;
    std::size_t numbers = 0;
    std::size_t numbers_in_place = 0;
    std::size_t text_in_place = 0;
};

/// What the rows of data look like, going by the last ones. Titles and headers are known by being unlike them.
struct table_body {
    explicit table_body(const csv_records& all);

    const csv_records* records;
    std::size_t width = 0;
    std::size_t extent = 0;    ///< without the columns at the end that are empty
    std::vector<bool> numeric; ///< of each column
    std::size_t numeric_columns = 0;
    std::size_t first_sure = 0; ///< the first record that can only be data, or the end if none is

    [[nodiscard]] record_counts count(std::size_t row) const;

    /// Whether a header could be this wide.
    [[nodiscard]] bool fits(std::size_t row) const {
        return records->width(row) >= extent && records->extent(row) <= width;
    }
};

inline bool is_text_cell(std::string_view cell) {
    return !spells_number(cell) && !spells_missing(cell);
}

} // namespace starling::cli
