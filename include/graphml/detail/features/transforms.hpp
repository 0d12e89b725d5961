#pragma once

#include <graphml/detail/chunks.hpp>
#include <graphml/detail/features/column_scaling.hpp>
#include <graphml/detail/input/feature_view.hpp>
#include <graphml/detail/input/row_copier.hpp>
#include <graphml/image_shape.hpp>
#include <starling/matrix.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <string_view>
#include <vector>

// Changes to features in place. Here a row has no data if its first number is NaN.
namespace starling::graphml::detail {

inline constexpr float no_data = std::numeric_limits<float>::quiet_NaN();

template <real T>
bool has_data(const row_matrix<T>& x, Index row) {
    return !std::isnan(x(row, 0));
}

template <real T>
bool is_finite(const T* row, Index size) {
    return (Eigen::Map<const Eigen::VectorX<T>>(row, size) * 0).sum() == 0;
}

/// Fills with NaN the rows that are not finite.
template <real T>
void mark_no_data(row_matrix<T>& x, const run_context& run) {
    for_rows(x.rows(), run, [&](Index i) {
        if (!is_finite(&x(i, 0), x.cols())) std::fill_n(&x(i, 0), x.cols(), T{no_data});
    });
}

/// A copy of some rows, less `origin` if that is given, with NaN in those that are not finite.
template <real T>
row_matrix<T> marked_copy(const feature_view& features, chunk rows, const run_context& run,
                          const double* origin = nullptr) {
    require_memory(static_cast<double>(rows.size * features.columns) * sizeof(T), run.call, ": a copy of the features");
    row_matrix<T> x(rows.size, features.columns);
    for_chunks(rows.size, run, [&](chunk_queue& chunks) {
        row_copier copier(features);
        for (chunk c; chunks.take(c);) {
            for (Index i = c.first; i < c.end(); ++i) copier.copy(rows.first + i, &x(i, 0), origin);
        }
    });
    mark_no_data(x, run);
    return x;
}

/// The rows that hold one of the values, when both are rounded to floats.
template <lazy = void>
row_list rows_holding(const feature_view& features, std::span<const double> values, const run_context& run) {
    if (values.empty()) return {};
    const auto highest = static_cast<float>(*std::max_element(values.begin(), values.end()));
    row_list found(features.rows);
    for_chunks(features.rows, run, [&](chunk_queue& chunks) {
        row_copier copier(features);
        Eigen::VectorXf row(features.columns);
        const auto is_held = [&](double value) { return (row.array() == static_cast<float>(value)).any(); };
        for (chunk c; chunks.take(c);) {
            for (Index i = c.first; i < c.end(); ++i) {
                copier.copy(i, row.data());
                const bool holds = row.minCoeff() <= highest && std::any_of(values.begin(), values.end(), is_held);
                found[i] = holds ? static_cast<int>(i) : -1;
            }
        }
    });
    return found.head(std::remove(found.data(), found.data() + found.size(), -1) - found.data());
}

/// What gives each column the mean 0 and the deviation 1, by Welford's updates. A constant column becomes 0.
template <real T>
column_scaling standard_scaling(const row_matrix<T>& x, const run_context& run) {
    using row = Eigen::Array<double, 1, row_matrix<T>::ColsAtCompileTime>;
    row mean = row::Zero(x.cols());
    row squares = mean;
    double count = 0;
    for (Index i = 0; i < x.rows(); ++i) {
        throw_if_stopped(run.call, run.stop);
        if (!has_data(x, i)) continue;
        const auto values = x.row(i).array().template cast<double>();
        const double share = 1 / ++count;
        squares += (1 - share) * (values - mean).square();
        mean += share * (values - mean);
    }
    column_scaling by{Eigen::VectorXd(x.cols()), Eigen::VectorXd(x.cols())};
    for (Index j = 0; j < x.cols(); ++j) {
        by.mean[j] = mean[j];
        by.scale[j] = squares[j] > 0 ? std::sqrt(count / squares[j]) : 0;
    }
    return by;
}

template <real T>
void scale_columns(row_matrix<T>& x, const column_scaling& by, const run_context& run) {
    for_rows(x.rows(), run, [&](Index i) {
        T* const row = &x(i, 0);
        for (Index j = 0; j < x.cols(); ++j) row[j] = static_cast<T>((row[j] - by.mean.data()[j]) * by.scale.data()[j]);
    });
}

template <real T>
void add_offset(row_matrix<T>& x, const Eigen::VectorX<T>& offset, const run_context& run) {
    for_rows(x.rows(), run, [&](Index i) {
        for (Index j = 0; j < x.cols(); ++j) x(i, j) += offset[j];
    });
}

inline void require_images(std::string_view call, Index points, image_shape shape) {
    require(shape.height >= 1 && shape.width >= 1 && shape.height <= points / shape.width &&
                points % (shape.height * shape.width) == 0,
            call, ": ", points, " points are no whole number of images of ", shape.height, " x ", shape.width);
}

inline void require_patch_size(std::string_view call, std::string_view setting, Index size) {
    require_setting(size % 2 == 1 && size <= 99, call, setting, size,
                    " is no patch size; use an odd number from 1 to 99");
}

/// Sums of `size` pixels along a line, centred on each, times `share`. The last column counts those with data alike.
template <real T>
void sum_along(const row_matrix<T>& x, Index first, Index size, T share, row_matrix<T>& sums) {
    const Index width = sums.rows();
    sums.setZero();
    Eigen::RowVectorX<T> pixel = Eigen::RowVectorX<T>::Constant(sums.cols(), share);
    for (Index c = 0; c < width; ++c) {
        if (!has_data(x, first + c)) continue;
        pixel.head(x.cols()) = x.row(first + c) * share;
        for (Index other = std::max<Index>(0, c - size / 2); other < std::min(width, c + size / 2 + 1); ++other)
            sums.row(other) += pixel;
    }
}

/// A separable box filter: replaces each pixel by the mean of those with data in the square around it. The sums along
/// only `size` lines are held at a time.
template <real T>
void average_patches(row_matrix<T>& x, image_shape shape, Index size, const run_context& run) {
    const T share = 1 / static_cast<T>(size * size); // so that no sum overflows
    row_matrix<T> sums(shape.width, x.cols() + 1);
    std::vector<row_matrix<T>> ring(static_cast<std::size_t>(std::min(size, shape.height)), sums);
    const auto sums_of = [&](Index line) -> row_matrix<T>& {
        return ring[static_cast<std::size_t>(line) % ring.size()];
    };
    for (Index line = 0, summed = 0; line < x.rows() / shape.width; ++line) {
        throw_if_stopped(run.call, run.stop);
        const Index y = line % shape.height;
        for (; summed < line + std::min(shape.height - y, size / 2 + 1); ++summed)
            sum_along(x, summed * shape.width, size, share, sums_of(summed));
        sums.setZero();
        for (Index other = line - std::min(y, size / 2); other < summed; ++other) sums += sums_of(other);
        for (Index c = 0, row = line * shape.width; c < shape.width; ++c, ++row) {
            if (has_data(x, row)) x.row(row) = sums.row(c).head(x.cols()) / sums(c, x.cols());
        }
    }
}

} // namespace starling::graphml::detail
