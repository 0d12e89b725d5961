#pragma once

#include <graphml/detail/features/transforms.hpp>
#include <graphml/detail/input/feature_view.hpp>
#include <graphml/detail/input/row_copier.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <limits>

namespace starling::graphml::detail {

/// What about 2,000 evenly spaced rows with data say of the features.
struct column_statistics {
    /// A table of up to 32 columns whose mean sizes differ 30-fold holds different quantities.
    bool mixed_units = false;

    /// Spectra are 4 numbers or more, 80% of them not negative, whose common scale is mostly the light's.
    bool like_spectra = false;
};

/// `origin` is what has been taken from the features, or empty.
template <lazy = void>
column_statistics statistics_of(const feature_view& features, const Eigen::VectorXd& origin, bool is_table) {
    const Index columns = features.columns;
    row_copier copier(features);
    Eigen::VectorXf row(columns);
    Eigen::VectorXd sizes = Eigen::VectorXd::Zero(columns);
    Index numbers = 0;
    Index negative = 0;
    for (Index i = 0; i < features.rows; ++i) {
        copier.copy(i, row.data());
        if (!is_finite(row.data(), columns)) continue;
        for (Index j = 0; j < columns; ++j, ++numbers) {
            const float value = row[j] + (origin.size() > 0 ? static_cast<float>(origin[j]) : 0);
            sizes[j] += std::abs(value);
            negative += value < 0 ? 1 : 0;
        }
        i += features.rows / 2003;
    }
    double largest = 0;
    double smallest = std::numeric_limits<double>::infinity();
    for (Index j = 0; j < columns; ++j) {
        largest = std::max(largest, sizes[j]);
        if (sizes[j] > 0) smallest = std::min(smallest, sizes[j]);
    }
    const bool mixed = is_table && columns <= 32 && largest > 30 * smallest;
    return {mixed, columns >= 4 && 5 * negative <= numbers && !mixed};
}

} // namespace starling::graphml::detail
