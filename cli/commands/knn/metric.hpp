#pragma once

#include "commands/knn.hpp"
#include "commands/knn/coordinates.hpp"
#include "formats/number.hpp"
#include "formats/tables/table.hpp"
#include "formats/text.hpp"

#include <knn/runtime/index_settings.hpp>
#include <knn/runtime/kinds.hpp>
#include <starling/matrix.hpp>
#include <starling/support/notes.hpp>
#include <starling/support/require.hpp>

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

// The metric that the flags name, and what it asks of the coordinates.
namespace starling::cli {

/// None if no flag names one.
inline std::optional<knn::metric_settings> metric_in(const knn_request& request) {
    if (request.minkowski || !request.periodic.empty()) {
        knn::metric_settings metric{knn::metric_kind::periodic_box};
        if (request.minkowski) metric = {knn::metric_kind::minkowski, {*request.minkowski}};
        for (const std::string& size : request.periodic)
            metric.parameters.push_back(read_number<double>("--periodic", size));
        return metric;
    }
    if (request.sphere_radius) return knn::metric_settings{knn::metric_kind::great_circle, {*request.sphere_radius}};
    if (request.metric.empty()) return std::nullopt;
    return knn::metric_settings{knn::kind_named<knn::metric_kind>(request.metric)};
}

/// The kind that the flags name, or else that of a saved tree.
inline knn::metric_kind metric_kind_for(const knn_request& request,
                                        const std::optional<knn::metric_settings>& saved = {}) {
    return metric_in(request).value_or(saved.value_or(knn::metric_settings{})).kind;
}

/// Whether one of `words` is a whole run of letters in `name`, in any case, as "lat" is in "Start_LAT2".
inline bool has_word(const std::string& name, std::initializer_list<std::string_view> words) {
    std::string word;
    for (const char c : lower_case(name) + ' ') {
        if (c >= 'a' && c <= 'z') {
            word += c;
            continue;
        }
        if (std::ranges::count(words, word) > 0) return true;
        word.clear();
    }
    return false;
}

/// Refuses any but two columns, and two whose names say that the latitude is the first.
inline void require_longitude_first(const table& t, const std::vector<std::size_t>& columns) {
    support::require(columns.size() == 2, t.file.name(), ": great_circle takes 2 coordinates, but there are ",
                     columns.size(), "; name the longitude and then the latitude with --columns");
    if (t.names.empty()) return;
    const auto is_longitude = [&](std::size_t i) {
        return has_word(t.names[columns[i]], {"lon", "lng", "long", "longitude", "glon", "ra", "raj", "radeg"});
    };
    const auto is_latitude = [&](std::size_t i) {
        return has_word(t.names[columns[i]], {"lat", "latitude", "glat", "dec", "decl", "declination", "dej", "dedeg"});
    };
    const bool swapped = (is_latitude(0) && !is_longitude(0)) || (is_longitude(1) && !is_latitude(1));
    support::require(!swapped, t.file.name(), ": great_circle takes the longitude first, but ",
                     column_text(t, columns[0]), " comes before ", column_text(t, columns[1]),
                     "; name them the other way round with --columns");
}

/// Makes the rows of zeros rows without data, as they are for the cosine, so that they are noted and counted as such.
template <real Scalar>
void blank_zero_rows(std::string_view file, row_matrix<Scalar>& points) {
    std::size_t count = 0;
    for (Eigen::Index row = 0; row < points.rows(); ++row) {
        if (!(points.row(row).array() == 0).all()) continue;
        points(row, 0) = std::numeric_limits<Scalar>::quiet_NaN();
        ++count;
    }
    note_rows_without_data(file, count, static_cast<std::size_t>(points.rows()), " (all zeros give no direction)");
}

/// The same for the points and the queries.
template <real Scalar>
void blank_zero_rows(const knn_request& request, search_input<Scalar>& input) {
    if (input.points) blank_zero_rows(request.points, *input.points);
    if (auto* const floats = std::get_if<row_matrix<float>>(&input.queries)) blank_zero_rows(request.queries, *floats);
    if (auto* const doubles = std::get_if<row_matrix<double>>(&input.queries))
        blank_zero_rows(request.queries, *doubles);
}

} // namespace starling::cli
