#pragma once

#include "formats/tables/table.hpp"
#include "formats/text.hpp"

#include <algorithm>
#include <cstddef>
#include <limits>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

// What PLY and PCD share, whose headers list the properties of a point by name and type.
namespace starling::cli {

/// Makes the columns x, y and z the coordinates. A name in capitals counts if there is none in lower case.
inline void find_coordinates(table& t) {
    for (const std::string_view axis : {"x", "y", "z"}) {
        auto found = std::ranges::find(t.names, axis);
        if (found == t.names.end()) found = std::ranges::find(t.names, axis, lower_case);
        if (found != t.names.end()) t.coordinates.push_back(static_cast<std::size_t>(found - t.names.begin()));
    }
}

/// A number in a text file. Microsoft's older C library spells NaN and infinity as 1.#QNAN, -1.#IND and 1.#INF.
inline std::optional<double> parse_property(std::string_view word) {
    if (const auto value = support::parse_number<double>(word)) return value;
    if (word.starts_with("1.#") || word.starts_with("-1.#")) return std::numeric_limits<double>::quiet_NaN();
    return std::nullopt;
}

/// Gives a table its numbers, row by row. `declared` has the type that the file gives each column.
inline void adopt_rows(table& t, std::vector<double> rows, const std::vector<element_type>& declared) {
    const auto values = std::make_shared<const std::vector<double>>(std::move(rows));
    for (std::size_t column = 0; column < t.columns; ++column) {
        const double* const first = t.rows > 0 ? values->data() + column : nullptr;
        t.stored.push_back({.data = reinterpret_cast<const char*>(first),
                            .step = t.columns * sizeof(double),
                            .format = {},
                            .was_whole = declared[column].kind != 'f'});
    }
    t.owner = values;
}

} // namespace starling::cli
