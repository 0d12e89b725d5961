#pragma once

#include "commands/knn.hpp"
#include "commands/knn/coordinates.hpp"
#include "formats/number.hpp"
#include "formats/tables/columns.hpp"
#include "formats/tables/table.hpp"

#include <starling/support/require.hpp>

#include <array>
#include <cstddef>
#include <string>
#include <vector>

// The radii that --radius-column and --count-pairs give.
namespace starling::cli {

inline std::vector<double> pair_radii(const knn_request& request) {
    std::vector<double> radii;
    for (const std::string& text : request.count_pairs)
        support::require_at_least("knn", "--count-pairs",
                                  radii.emplace_back(read_number<double>("--count-pairs", text)), 0);
    return radii;
}

/// One for each row of the table of the queries, or none without --radius-column.
inline std::vector<double> read_radii(const knn_request& request, const table& asked) {
    if (!request.radius_column) return {};
    const std::size_t column = find_column(asked, *request.radius_column);
    const row_matrix<double> values = asked.numbers<double>(std::array{column}, /*gaps=*/true);
    std::vector<double> radii(values.data(), values.data() + values.size());
    for (std::size_t row = 0; row < radii.size(); ++row) {
        asked.file.require(radii[row] >= 0, "row ", row, " has ", radii[row] < 0 ? "a negative" : "no", " radius in ",
                           column_text(asked, column), "; give each row one of 0 or more");
    }
    return radii;
}

/// The coordinates of `points` without a column that holds what the radii of `asked` do, unless --columns names it.
inline std::vector<std::size_t> without_radius(const knn_request& request, const table& points, const table& asked,
                                               std::vector<std::size_t> columns) {
    if (!request.radius_column || !request.columns.empty()) return columns;
    const std::size_t radius = find_column(asked, *request.radius_column);
    const bool comparable = points.columns == asked.columns || (!points.names.empty() && !asked.names.empty());
    if (comparable) std::erase(columns, &points == &asked ? radius : match_column(points, asked, radius));
    points.file.require(!columns.empty(), "no column is left for the coordinates");
    return columns;
}

} // namespace starling::cli
