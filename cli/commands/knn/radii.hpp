#pragma once

#include "commands/knn.hpp"
#include "commands/knn/coordinates.hpp"
#include "formats/number.hpp"
#include "formats/tables/columns.hpp"
#include "formats/tables/table.hpp"

#include <starling/support/require.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <numeric>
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

/// One for each row of `asked`, the table of these `queries`, or none without --radius-column.
template <real Scalar>
std::vector<double> read_radii(const knn_request& request, const table& asked, const row_matrix<Scalar>& queries) {
    if (!request.radius_column) return {};
    const std::size_t column = find_column(asked, *request.radius_column);
    const row_matrix<double> values = asked.numbers<double>(std::array{column}, /*gaps=*/true);
    std::vector<double> radii;
    for (Eigen::Index row = 0; row < values.rows(); ++row) {
        const double radius = radii.emplace_back(has_data(queries, row) ? values(row, 0) : 0);
        asked.file.require(radius >= 0, "row ", row, " has ", radius < 0 ? "a negative" : "no", " radius in ",
                           column_text(asked, column), "; give each row one of 0 or more");
    }
    return radii;
}

/// The coordinates of `points` without the radii of `asked`: that column, or in another table one of the same name.
/// --columns may name it all the same.
inline std::vector<std::size_t> without_radius(const knn_request& request, const table& points, const table& asked,
                                               std::vector<std::size_t> columns) {
    if (!request.radius_column || !request.columns.empty()) return columns;
    const std::size_t radius = find_column(asked, *request.radius_column);
    if (&points == &asked) std::erase(columns, radius);
    if (!points.names.empty() && !asked.names.empty()) std::erase(columns, match_column(points, asked, radius));
    points.file.require(!columns.empty(), "no column is left for the coordinates");
    return columns;
}

/// As match_columns, where the queries may have just the coordinates and their radii.
inline std::vector<std::size_t> match_beside_radius(const knn_request& request, const table& queries,
                                                    const table& points, const std::vector<std::size_t>& picked) {
    if (!request.radius_column) return match_columns(queries, points, picked);
    const std::size_t radius = find_column(queries, *request.radius_column);
    std::vector<std::size_t> columns(queries.columns);
    std::iota(columns.begin(), columns.end(), 0);
    std::erase(columns, radius);
    if (columns.size() != picked.size() || match_column(queries, points, picked[0]))
        columns = match_columns(queries, points, picked);
    support::require(!request.columns.empty() || std::ranges::count(columns, radius) == 0, request.queries, ": ",
                     column_text(queries, radius),
                     " would be both the radius and a coordinate; list those with --columns");
    return columns;
}

} // namespace starling::cli
