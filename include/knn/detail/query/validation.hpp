#pragma once

#include <knn/detail/query/call_context.hpp>
#include <knn/detail/query/points.hpp>
#include <knn/detail/query/present_rows.hpp>
#include <starling/detail/compiled.hpp>
#include <starling/support/require.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <limits>
#include <span>
#include <string_view>
#include <utility>

// Refuses points and queries that could not be searched exactly.
namespace starling::knn::detail {

inline constexpr std::size_t max_points = 4'000'000'000;
inline constexpr std::size_t max_dimension = 1'000'000;

/// Exact distances are computed in double, where the squares of larger coordinates would overflow.
template <real Scalar>
inline constexpr Scalar max_coordinate =
    std::same_as<Scalar, float> ? std::numeric_limits<Scalar>::max() : Scalar(1e150);

/// For messages: the call, and what its matrix holds.
struct input_name {
    std::string_view call;
    std::string_view noun;
    std::string_view if_missing = "drop or fill that row, or set the option skip_missing";
    std::string_view if_rounded = "move the data to the origin, or cast it yourself to accept the loss";

    template <number T, text_part... Parts>
    [[noreturn]] void refuse(std::size_t row, std::size_t axis, T x, const Parts&... why) const {
        throw argument_error(concat(call, ": row ", row, ", column ", axis, " of the ", noun, " is ", x, why...));
    }
};

/// A vectorised range check of a contiguous matrix. False means that each coordinate has to be checked.
template <real Scalar>
bool surely_in_range(const point_view<Scalar>& points, const call_context& context) {
    const std::size_t size = points.size * points.dimension;
    const bool by_row = points.axis_step == 1 && std::cmp_equal(points.row_step, points.dimension);
    const bool by_column = points.row_step == 1 && std::cmp_equal(points.axis_step, points.size);
    if (size < lanes || !(by_row || by_column)) return false;
    std::atomic<bool> all = true;
    context.for_each_piece(size, std::size_t{1} << 18U, [&](piece p) {
        mask fine = simd::all_lanes;
        for (std::size_t i = p.begin; i < p.end; i += lanes) {
            const auto x = pack<Scalar>::load(points.data + std::min(i, size - lanes));
            fine &= abs(x) <= pack<Scalar>(max_coordinate<Scalar>);
        }
        if (fine != simd::all_lanes) all = false;
    });
    return all;
}

template <real Scalar>
[[noreturn, gnu::cold, gnu::noinline]] void refuse_coordinate(const input_name& name, std::size_t row, std::size_t axis,
                                                              Scalar x, std::span<const double> periods) {
    if (!std::isfinite(x))
        name.refuse(row, axis, std::isnan(x) ? std::abs(x) : x, ", which has no distance; ", name.if_missing);
    if (std::abs(x) > max_coordinate<Scalar>)
        name.refuse(row, axis, x, "; the limit is ", max_coordinate<Scalar>, ", so drop that row or scale down");
    name.refuse(row, axis, x, ", outside the periodic box from 0 to ", rounded<Scalar>(periods[axis]),
                "; wrap it into the box");
}

/// Refuses a coordinate that is NaN, too large, or outside the periodic box that has these sizes.
template <real Scalar>
STARLING_INLINE void require_valid_coordinate(const input_name& name, std::size_t row, std::size_t axis, Scalar x,
                                              std::span<const double> periods) {
    const bool outside = !periods.empty() && (x < 0 || x > periods[axis]) && periods[axis] < infinity<double>;
    if (outside || !(std::abs(x) <= max_coordinate<Scalar>)) [[unlikely]]
        refuse_coordinate(name, row, axis, x, periods);
}

/// The same for all coordinates, in the order of the rows. Returns the number of rows without data that `skip_missing`
/// has let through.
template <real Scalar>
[[gnu::noinline]] std::size_t require_valid(const input_name& name, const point_view<Scalar>& points,
                                            std::span<const double> periods, const call_context& context,
                                            bool skip_missing = false) {
    if (periods.empty() && points.size > 1 && surely_in_range(points, context)) return 0;
    std::size_t missing = 0;
    for (std::size_t row = 0; row < points.size; ++row) {
        if (row % 4096 == 0) context.throw_if_stopped();
        if (skip_missing && is_missing(points.dimension, [&](std::size_t axis) { return points(row, axis); })) {
            ++missing;
            continue;
        }
        for (std::size_t axis = 0; axis < points.dimension; ++axis)
            require_valid_coordinate(name, row, axis, points(row, axis), periods);
    }
    return missing;
}

/// Refuses points that are all so close to 0 that their squares vanish.
inline void require_measurable(std::string_view call, const bounds& box) {
    double largest = 0;
    for (std::size_t axis = 0; axis < box.lower.size(); ++axis) {
        largest = std::max({largest, -box.lower[axis], box.upper[axis]});
    }
    require(largest == 0 || largest >= 1e-140, call, ": the largest coordinate is ", largest,
            "; the limit is 1e-140, so scale the points up");
}

/// Refuses saved points that do not lie in a periodic box.
template <lazy = void>
void require_inside(std::string_view file, const bounds& box, std::span<const double> periods) {
    for (std::size_t axis = 0; axis < periods.size(); ++axis) {
        const double size = periods[axis];
        require(size == infinity<double> || (box.lower[axis] >= 0 && box.upper[axis] <= size), file, ": column ", axis,
                " runs from ", box.lower[axis], " to ", box.upper[axis], ", outside the periodic box from 0 to ", size);
    }
}

template <int Dim>
void require_dimension(std::string_view call, Eigen::Index dimension) {
    static_assert(Dim > 0 || Dim == Eigen::Dynamic, "knn: the dimension must be positive, or Eigen::Dynamic");
    require(Dim == Eigen::Dynamic || dimension == Dim, call, ": the points have ", dimension,
            " columns, but the type says ", Dim, "; each point is a row");
    require(dimension >= 1 && std::cmp_less_equal(dimension, max_dimension), call, ": the points have ", dimension,
            " columns; use 1 to ", max_dimension, ", with each point in a row");
}

/// A dimension of 0 is that of a dynamic_index which has yet to learn it.
inline void require_columns(std::string_view call, Eigen::Index columns, std::size_t dimension) {
    require(dimension == 0 || std::cmp_equal(columns, dimension), call, ": the queries have ", columns,
            " columns, but the points have ", dimension, "; each query is a row");
}

} // namespace starling::knn::detail
