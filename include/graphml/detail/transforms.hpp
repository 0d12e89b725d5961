#pragma once

#include <graphml/detail/chunks.hpp>
#include <starling/detail/require.hpp>
#include <starling/matrix.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <limits>
#include <string_view>
#include <vector>

// Changes to features in place. Here a row has no data if its first number is NaN.
namespace starling::graphml::detail {

inline constexpr float no_data = std::numeric_limits<float>::quiet_NaN();

template <real T>
bool has_data(const row_matrix<T>& x, Index row) {
    return !std::isnan(x(row, 0));
}

/// Fills with NaN the rows that are not finite, and the zero ones if `zeros_too`.
template <real T>
void mark_no_data(row_matrix<T>& x, bool zeros_too) {
    for (auto row : x.rowwise()) {
        if ((row * 0).sum() != 0 || (zeros_too && (row.array() == 0).all())) row.setConstant(T{no_data});
    }
}

/// A constant column becomes 0.
template <real T>
void standardize_columns(row_matrix<T>& x) {
    using row = Eigen::Array<double, 1, Eigen::Dynamic>;
    row mean = row::Zero(x.cols());
    row squares = mean;
    double count = 0;
    for (Index i = 0; i < x.rows(); ++i) {
        if (!has_data(x, i)) continue;
        const auto values = x.row(i).array().template cast<double>();
        const double share = 1 / ++count;
        squares += (1 - share) * (values - mean).square();
        mean += share * (values - mean);
    }
    const row scale = (squares > 0).select((count / squares).sqrt(), 0);
    for (auto values : x.rowwise())
        values = ((values.array().template cast<double>() - mean) * scale).template cast<T>();
}

inline void require_images(std::string_view call, Index points, Index height, Index width, Index size) {
    require(height >= 1 && width >= 1 && height <= points / width && points % (height * width) == 0, call, ": ", points,
            " points are no whole number of images of ", height, " x ", width);
    require(size % 2 == 1 && size <= 99, call, ": the patch size is ", size, "; use an odd number from 1 to 99");
}

/// Replaces each pixel by the mean of those with data in the square around it. Only `size` lines are copied at a time.
inline void average_patches(row_matrix<float>& x, Index height, Index width, Index size) {
    const Index reach = size / 2;
    const Index bands = x.cols();
    std::vector<row_matrix<float>> lines(static_cast<std::size_t>(size)); // their last column is 1 where there is data
    const auto line = [&](Index y) -> row_matrix<float>& { return lines[static_cast<std::size_t>(y % size)]; };
    row_matrix<float> columns;
    Eigen::RowVectorXf sum;
    const float share = 1 / static_cast<float>(size * size); // so that no sum overflows
    for (Index first = 0; first < x.rows(); first += height * width) {
        for (Index y = 0, copied = 0; y < height; ++y) {
            for (; copied < std::min(height, y + reach + 1); ++copied) {
                line(copied).setZero(width, bands + 1);
                for (Index c = 0, row = first + copied * width; c < width; ++c, ++row) {
                    if (has_data(x, row)) line(copied).row(c) << x.row(row) * share, share;
                }
            }
            columns.setZero(width, bands + 1);
            for (Index other = std::max<Index>(0, y - reach); other < copied; ++other) columns += line(other);
            for (Index c = 0, row = first + y * width; c < width; ++c, ++row) {
                sum.setZero(bands + 1);
                for (Index other = std::max<Index>(0, c - reach); other < std::min(width, c + reach + 1); ++other)
                    sum += columns.row(other);
                if (has_data(x, row)) x.row(row) = sum.head(bands) / sum[bands];
            }
        }
    }
}

} // namespace starling::graphml::detail
