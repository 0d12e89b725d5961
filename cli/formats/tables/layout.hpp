#pragma once

#include "formats/tables/body.hpp"

#include <cstddef>
#include <optional>

namespace starling::cli {

/// Where the table lies among a file's records. Those before it are titles or units, and those after it footnotes.
struct table_layout {
    std::optional<std::size_t> header;
    bool has_row_names = false; ///< the header has no field for the first column, as R writes it
    std::size_t first = 0;
    std::size_t end = 0;
};

/// Leaves among the data any record that might be a damaged row, so that it is refused and not lost. With `has_names`,
/// a comment has named the columns, and so a first row with numbers is data.
table_layout find_layout(const support::mapped_file& file, const table_body& body, const table_options& options,
                         bool has_names);

} // namespace starling::cli
