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

    /// Spectra of 16 bands or more, of which adjacent ones correlate to 0.9.
    bool finely_sampled = false;
};

/// `origin` is what has been taken from the features, or empty.
template <lazy = void>
column_statistics statistics_of(const feature_view& features, const Eigen::VectorXd& origin, bool is_table) {
    const Index columns = features.columns;
    row_copier copier(features);
    Eigen::VectorXf row(columns);
    Eigen::VectorXd sizes = Eigen::VectorXd::Zero(columns);
    Eigen::ArrayXd first; // from which the others are measured, to keep their digits
    Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(columns);
    double squares = 0;
    double adjacent_products = 0;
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
        if (first.size() == 0) first = row.cast<double>();
        const Eigen::ArrayXd x = row.array().cast<double>() - first;
        sums += x;
        squares += x.square().sum();
        adjacent_products += (x.head(columns - 1) * x.tail(columns - 1)).sum();
        i += features.rows / 2003;
    }
    double largest = 0;
    double smallest = std::numeric_limits<double>::infinity();
    for (Index j = 0; j < columns; ++j) {
        largest = std::max(largest, sizes[j]);
        if (sizes[j] > 0) smallest = std::min(smallest, sizes[j]);
    }
    const bool mixed = is_table && columns <= 32 && largest > 30 * smallest;
    const bool like_spectra = columns >= 4 && 5 * negative <= numbers && !mixed;
    const double count = static_cast<double>(numbers) / static_cast<double>(columns);
    const double covariance = adjacent_products - (sums.head(columns - 1) * sums.tail(columns - 1)).sum() / count;
    return {mixed, like_spectra,
            like_spectra && columns >= 16 && covariance > 0.9 * (squares - sums.square().sum() / count)};
}

} // namespace starling::graphml::detail
