#pragma once

#include <knn/detail/tree/sample.hpp>
#include <knn/splits/cell.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cstddef>

namespace starling::knn {

/// Splits the axis along which a sample of 64 points varies most. A few outliers sway it less than they do the range.
struct largest_variance {
    /// The axis to split.
    template <real Scalar>
    Eigen::Index operator()(const cell<Scalar>& c) const {
        const auto size = static_cast<std::size_t>(c.points.rows());
        const std::size_t samples = std::min<std::size_t>(size, 64);
        Eigen::Index widest = 0;
        double largest = 0;
        for (Eigen::Index axis = 0; axis < c.points.cols(); ++axis) {
            const Scalar* const column = c.points.col(axis).data();
            double sum = 0;
            double squares = 0;
            for (std::size_t i = 0; i < samples; ++i) {
                const double x = double{column[size == samples ? i : detail::sample_row(i, size)]} - double{column[0]};
                sum += x;
                squares += x * x;
            }
            const double spread = squares - sum * sum / static_cast<double>(samples);
            widest = spread > largest ? axis : widest;
            largest = std::max(spread, largest);
        }
        return widest;
    }
};

} // namespace starling::knn
