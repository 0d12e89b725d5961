#pragma once

#include <knn/detail/tree/sample.hpp>
#include <knn/splits/cell.hpp>
#include <starling/detail/simd/pack.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <array>
#include <cstddef>
#include <limits>

namespace starling::knn {

/// Splits at the median of 32 points, or of 128 in a large cell, which gives nearly equal counts.
struct sampled_median {
    /// The coordinate at which to split `axis`.
    template <real Scalar>
    Scalar operator()(const cell<Scalar>& c, Eigen::Index axis) const {
        const auto size = static_cast<std::size_t>(c.points.rows());
        const Scalar* const column = c.points.col(axis).data();
        return size < 2048 ? median_of<32>(column, size) : median_of<128>(column, size);
    }

private:
    template <std::size_t Samples, real Scalar>
    static Scalar median_of(const Scalar* column, std::size_t size) {
        namespace simd = starling::detail::simd;
        std::array<Scalar, Samples> sample; // NOLINT(cppcoreguidelines-pro-type-member-init)
        for (std::size_t i = 0; i < Samples; ++i) sample[i] = column[detail::sample_row(i, size)];
        Scalar median = std::numeric_limits<Scalar>::infinity();
        for (std::size_t i = 0; i < Samples; i += simd::lanes) {
            const auto pivots = simd::pack<Scalar>::load(&sample[i]);
            median = std::min(median, simd::lowest_pivot_above(pivots, sample.data(), Samples, Samples / 2));
        }
        return median;
    }
};

} // namespace starling::knn
