#pragma once

#include <starling/detail/simd/pack.hpp>
#include <starling/matrix.hpp>
#include <starling/support/memory.hpp>
#include <starling/support/parallel.hpp>

#include <algorithm>
#include <cstddef>
#include <limits>
#include <vector>

namespace starling::knn::detail {

using namespace starling::detail;
using namespace starling::support;
using simd::lanes;
using simd::mask;
using simd::pack;

template <real Scalar>
inline constexpr Scalar infinity = std::numeric_limits<Scalar>::infinity();

/// The nearest Scalar, which may be infinite.
template <real Scalar>
Scalar rounded(double value) {
    static_assert(std::numeric_limits<Scalar>::is_iec559);
    return static_cast<Scalar>(value);
}

/// Points in someone else's memory: a matrix with any strides, or the blocks of a point_store.
template <real Scalar>
struct point_view {
    const Scalar* data = nullptr;
    std::size_t size = 0;
    std::size_t dimension = 0;
    std::ptrdiff_t row_step = 0;
    std::ptrdiff_t axis_step = 0;
    std::ptrdiff_t block_step = row_step * std::ptrdiff_t{lanes};

    [[nodiscard]] const Scalar* row(std::size_t i) const {
        return data + static_cast<std::ptrdiff_t>(i / lanes) * block_step +
               static_cast<std::ptrdiff_t>(i % lanes) * row_step;
    }

    const Scalar& operator()(std::size_t i, std::size_t axis) const {
        return row(i)[static_cast<std::ptrdiff_t>(axis) * axis_step];
    }
};

/// The smallest box around some points.
struct bounds {
    std::vector<double> lower;
    std::vector<double> upper;

    explicit bounds(std::size_t dimension = 0)
        : lower(dimension, infinity<double>), upper(dimension, -infinity<double>) {}

    void include(std::size_t axis, double x) {
        lower[axis] = std::min(lower[axis], x);
        upper[axis] = std::max(upper[axis], x);
    }
};

} // namespace starling::knn::detail
