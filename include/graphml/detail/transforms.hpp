#pragma once

#include <graphml/detail/chunks.hpp>
#include <starling/detail/compiled.hpp>
#include <starling/matrix.hpp>
#include <starling/support/require.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <deque>
#include <limits>
#include <string_view>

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

/// Sums of `size` pixels along a line, centred on each, times `share`. The last column counts those with data alike.
template <lazy = void>
row_matrix<float> sums_along(const row_matrix<float>& x, Index first, Index width, Index size, float share) {
    row_matrix<float> sums = row_matrix<float>::Zero(width, x.cols() + 1);
    Eigen::RowVectorXf pixel(sums.cols());
    for (Index c = 0; c < width; ++c) {
        if (!has_data(x, first + c)) continue;
        pixel << x.row(first + c) * share, share;
        for (Index other = std::max<Index>(0, c - size / 2); other < std::min(width, c + size / 2 + 1); ++other)
            sums.row(other) += pixel;
    }
    return sums;
}

/// Replaces each pixel by the mean of those with data in the square around it. Only `size` lines are held at a time.
template <lazy = void>
void average_patches(row_matrix<float>& x, Index height, Index width, Index size) {
    const float share = 1 / static_cast<float>(size * size); // so that no sum overflows
    std::deque<row_matrix<float>> lines;
    row_matrix<float> sums;
    for (Index line = 0, summed = 0; line < x.rows() / width; ++line) {
        const Index y = line % height;
        if (y == 0) lines.clear();
        if (y > size / 2) lines.pop_front();
        for (; summed < line + std::min(height - y, size / 2 + 1); ++summed)
            lines.push_back(sums_along(x, summed * width, width, size, share));
        sums.setZero(width, x.cols() + 1);
        for (const row_matrix<float>& other : lines) sums += other;
        for (Index c = 0, row = line * width; c < width; ++c, ++row) {
            if (has_data(x, row)) x.row(row) = sums.row(c).head(x.cols()) / sums(c, x.cols());
        }
    }
}

} // namespace starling::graphml::detail
