#pragma once

#include <graphml/detail/features/transforms.hpp>
#include <graphml/detail/input/feature_view.hpp>
#include <graphml/detail/input/row_copier.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>

namespace starling::graphml::detail {

/// What about 2,000 evenly spaced rows with data say of the features.
struct column_statistics {
    /// A table of up to 32 columns whose mean sizes differ 30-fold holds different quantities.
    bool mixed_units = false;

    /// The columns' deviations differ 30-fold, so that the widest alone would decide.
    bool mixed_spreads = false;

    /// Spectra are 4 numbers or more, 80% of them not negative, whose common scale is mostly the light's.
    bool like_spectra = false;

    /// Spectra of 16 bands or more, of which adjacent ones correlate to 0.9.
    bool hyperspectral = false;
};

/// Whether the largest is over `factor` times the least that is above 0.
inline bool differ_by(const Eigen::ArrayXd& numbers, double factor) {
    const double largest = numbers.maxCoeff();
    return std::ranges::any_of(std::span(numbers.data(), static_cast<std::size_t>(numbers.size())),
                               [&](double one) { return one > 0 && largest > factor * one; });
}

/// `origin` is what has been taken from the features, or empty.
template <lazy = void>
column_statistics statistics_of(const feature_view& features, const Eigen::VectorXd& origin, bool is_table) {
    const Index columns = features.columns;
    row_copier copier(features);
    Eigen::VectorXf row(columns);
    Eigen::VectorXd sizes = Eigen::VectorXd::Zero(columns);
    Eigen::ArrayXd first; // from which the others are measured, to keep their digits
    Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(columns);
    Eigen::ArrayXd squares = sums;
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
        squares += x.square();
        adjacent_products += (x.head(columns - 1) * x.tail(columns - 1)).sum();
        i += features.rows / 2003;
    }
    const bool mixed = is_table && columns <= 32 && differ_by(sizes, 30);
    const bool like_spectra = columns >= 4 && 5 * negative <= numbers && !mixed;
    const double count = static_cast<double>(numbers) / static_cast<double>(columns);
    const double covariance = adjacent_products - (sums.head(columns - 1) * sums.tail(columns - 1)).sum() / count;
    const Eigen::ArrayXd variations = squares - sums.square() / count;
    return {mixed, differ_by(variations, 30 * 30), like_spectra,
            like_spectra && columns >= 16 && covariance > 0.9 * variations.sum()};
}

} // namespace starling::graphml::detail
