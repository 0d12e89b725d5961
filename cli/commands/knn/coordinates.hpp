#pragma once

#include "commands/knn/search.hpp"
#include "formats/tables/table.hpp"
#include "formats/text.hpp"

#include <starling/matrix.hpp>
#include <starling/support/notes.hpp>

#include <Eigen/Core>

#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

// The coordinates that a table gives to a search. A row has no data if one of them is missing, NaN or infinite.
namespace starling::cli {

inline std::string column_text(const table& t, std::size_t column) {
    return support::concat("column ", t.names.empty() || t.names[column].empty() ? support::concat(column)
                                                                                 : shown(t.names[column]));
}

template <real Scalar>
bool has_data(const row_matrix<Scalar>& points, Eigen::Index row) {
    bool finite = true;
    for (Eigen::Index axis = 0; axis < points.cols(); ++axis) finite = finite && std::isfinite(points(row, axis));
    return finite;
}

template <real Scalar>
std::size_t rows_without_data(const row_matrix<Scalar>& points) {
    std::size_t count = 0;
    for (Eigen::Index row = 0; row < points.rows(); ++row) count += has_data(points, row) ? 0U : 1U;
    return count;
}

inline void note_rows_without_data(std::string_view file, std::size_t missing, std::size_t rows,
                                   std::string_view cause = "") {
    if (missing == 0) return;
    support::note(file, ": ", missing, " of ", rows, " rows ", missing == 1 ? "has" : "have", " no data", cause,
                  ", and so no neighbours; all rows keep their numbers");
}

/// Notes how many rows have no data, and refuses a table in which none has.
template <real Scalar>
row_matrix<Scalar> read_coordinates(const table& t, const std::vector<std::size_t>& columns) {
    row_matrix<Scalar> points = t.numbers<Scalar>(columns, /*gaps=*/true);
    const std::size_t missing = rows_without_data(points);
    if (missing == 0) return points;

    std::size_t emptiest = 0;
    const Eigen::RowVectorX<Eigen::Index> filled = points.array().isFinite().colwise().count();
    const Eigen::Index fewest = filled.minCoeff(&emptiest);
    const std::string column = column_text(t, columns[emptiest]);
    t.file.require(missing < t.rows, "no row has all its coordinates: ", column, " has data in ",
                   fewest == 0 ? "none" : support::concat("only ", fewest), " of the ", t.rows,
                   " rows; fill it in, or pick other columns with --columns");
    note_rows_without_data(t.file.name(), missing, t.rows,
                           fewest < filled.maxCoeff() ? support::concat(" (most often in ", column, ")") : "");
    return points;
}

/// Takes from each column the mean of that of `basis`, which may be the points, and divides by its deviation. Rows
/// without data count for neither. A constant column is only shifted.
inline void standardize(const row_matrix<double>& basis, search_input<double>& input) {
    std::vector<Eigen::Index> counted;
    for (Eigen::Index row = 0; row < basis.rows(); ++row) {
        if (has_data(basis, row)) counted.push_back(row);
    }
    for (Eigen::Index axis = 0; axis < basis.cols(); ++axis) {
        const Eigen::ArrayXd x = basis(counted, axis);
        const double mean = x[0] + (x - x[0]).mean();
        const double deviation = (x - mean).matrix().stableNorm() / std::sqrt(static_cast<double>(x.size()));
        const auto apply = [&](row_matrix<double>& m) {
            m.col(axis) = (m.col(axis).array() - mean) / (deviation > 0 ? deviation : 1);
        };
        if (input.points) apply(*input.points);
        if (auto* const queries = std::get_if<row_matrix<double>>(&input.queries)) apply(*queries);
    }
}

} // namespace starling::cli
