#pragma once

#include <knn/detail/points.hpp>
#include <knn/detail/present_rows.hpp>
#include <knn/metrics/periodic_box.hpp>
#include <starling/support/require.hpp>
#include <starling/support/threads.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <limits>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

// Turns a user's matrix into a point_view, and refuses what could not be searched exactly.
namespace starling::knn::detail {

inline constexpr std::size_t max_points = 4'000'000'000;
inline constexpr std::size_t max_dimension = 1'000'000;

/// Distances are settled in double, where the squares of larger coordinates would overflow.
template <real Scalar>
inline constexpr Scalar max_coordinate =
    std::same_as<Scalar, float> ? std::numeric_limits<Scalar>::max() : Scalar(1e150);

/// What an index computes in unless it is told: float for floats, and otherwise double.
template <class Derived>
using scalar_for = std::conditional_t<std::same_as<typename Derived::Scalar, float>, float, double>;

/// For messages: the call, and what its matrix holds.
struct origin {
    std::string_view call;
    std::string_view noun;
    std::string_view if_missing = "drop or fill that row, or set the option skip_missing";

    template <number T, text_part... Parts>
    [[noreturn]] void refuse(std::size_t row, std::size_t axis, T x, const Parts&... why) const {
        throw argument_error(concat(call, ": row ", row, ", column ", axis, " of the ", noun, " is ", x, why...));
    }
};

/// Whether some values of From are not values of To.
template <class From, class To>
inline constexpr bool narrows = std::cmp_greater(std::numeric_limits<From>::digits, std::numeric_limits<To>::digits);

/// Refuses a point that rounding to Scalar moves by more than 5 millionths of the size of `box` with the point in it.
template <real Scalar, std::invocable<std::size_t> Coordinate>
void require_fit(const origin& from, std::size_t row, const bounds& box, const Coordinate& coordinate) {
    using wide = std::conditional_t<narrows<decltype(coordinate(0)), double>, long double, double>;
    wide extent = 0;
    bool spread = false;
    for (std::size_t axis = 0; axis < box.lower.size(); ++axis) {
        const auto x = static_cast<wide>(coordinate(axis));
        extent = std::max(extent, std::max<wide>(box.upper[axis], x) - std::min<wide>(box.lower[axis], x));
        spread = spread || box.upper[axis] > box.lower[axis];
    }
    for (std::size_t axis = 0; axis < box.lower.size(); ++axis) {
        const auto x = static_cast<wide>(coordinate(axis));
        const wide error = std::abs(x - static_cast<Scalar>(x));
        if (error > wide{5e-6} * extent && (spread || std::isinf(error))) {
            from.refuse(row, axis, x, ", which ", std::same_as<Scalar, float> ? "float" : "double", " rounds to ",
                        wide{static_cast<Scalar>(x)}, " while the data spans only ", extent, "; ",
                        std::same_as<Scalar, float> ? "search in double, " : "",
                        "move the data to the origin, or cast it yourself to accept the loss");
        }
    }
}

/// A matrix as Scalars, copied only if it has another type or is an expression.
template <real Scalar>
class input {
public:
    /// `box` surrounds the points that these are queries for; null if these are the points.
    template <class Derived>
    input(const origin& from, const Eigen::DenseBase<Derived>& matrix, const bounds* box) {
        using source = typename Derived::Scalar;
        static_assert(std::is_arithmetic_v<source>, "knn: coordinates must be real numbers");
        if constexpr (std::same_as<source, Scalar> && (Derived::Flags & Eigen::DirectAccessBit) != 0) {
            look_at(matrix.derived());
        } else {
            require_memory(static_cast<double>(matrix.rows()) * static_cast<double>(matrix.cols()) * sizeof(Scalar),
                           from.call, ": a copy of the ", from.noun);
            const auto& values = matrix.derived().matrix().eval();
            copy_ = values.template cast<Scalar>();
            look_at(copy_);
            if constexpr (narrows<source, Scalar>) require_all_fit(from, values, box);
        }
    }

    input(const input&) = delete;
    input(input&&) = delete;
    input& operator=(const input&) = delete;
    input& operator=(input&&) = delete;
    ~input() = default;

    [[nodiscard]] const point_view<Scalar>& view() const { return view_; }

private:
    template <class Derived>
    void look_at(const Eigen::DenseBase<Derived>& matrix) {
        const Derived& m = matrix.derived();
        view_ = {m.data(), static_cast<std::size_t>(m.rows()), static_cast<std::size_t>(m.cols()), m.rowStride(),
                 m.colStride()};
    }

    template <class Derived>
    void require_all_fit(const origin& from, const Eigen::DenseBase<Derived>& values, const bounds* box) const {
        const auto at = [&](std::size_t row, std::size_t axis) {
            return values(static_cast<Eigen::Index>(row), static_cast<Eigen::Index>(axis));
        };
        const auto has_data = [&](std::size_t row) {
            return !is_missing(view_.dimension, [&](std::size_t axis) { return at(row, axis); });
        };
        bounds own(view_.dimension);
        for (std::size_t row = 0; box == nullptr && row < view_.size; ++row) {
            if (!has_data(row)) continue;
            for (std::size_t axis = 0; axis < view_.dimension; ++axis)
                own.include(axis, static_cast<double>(at(row, axis)));
        }
        for (std::size_t row = 0; row < view_.size; ++row) {
            if (!has_data(row)) continue;
            require_fit<Scalar>(from, row, box != nullptr ? *box : own,
                                [&](std::size_t axis) { return at(row, axis); });
        }
    }

    row_matrix<Scalar> copy_;
    point_view<Scalar> view_;
};

/// A quick look at a matrix without gaps. False means that each coordinate has to be checked.
template <real Scalar>
bool surely_in_range(const point_view<Scalar>& points, int threads) {
    const std::size_t size = points.size * points.dimension;
    const bool by_row = points.axis_step == 1 && std::cmp_equal(points.row_step, points.dimension);
    const bool by_column = points.row_step == 1 && std::cmp_equal(points.axis_step, points.size);
    if (size < lanes || !(by_row || by_column)) return false;
    std::atomic<bool> all = true;
    for_each_piece(size, std::size_t{1} << 18U, threads, [&](piece p) {
        mask fine = simd::all_lanes;
        for (std::size_t i = p.begin; i < p.end; i += lanes) {
            const auto x = pack<Scalar>::load(points.data + std::min(i, size - lanes));
            fine &= abs(x) <= pack<Scalar>(max_coordinate<Scalar>);
        }
        if (fine != simd::all_lanes) all = false;
    });
    return all;
}

template <real Scalar, metric Metric>
void require_valid_row(const origin& from, const point_view<Scalar>& points, std::size_t row, const Metric& metric) {
    for (std::size_t axis = 0; axis < points.dimension; ++axis) {
        const Scalar x = points(row, axis);
        if (!(std::abs(x) <= max_coordinate<Scalar>)) [[unlikely]] {
            if (!std::isfinite(x))
                from.refuse(row, axis, std::isnan(x) ? std::abs(x) : x, ", which has no distance; ", from.if_missing);
            from.refuse(row, axis, x, "; the limit is ", max_coordinate<Scalar>, ", so drop that row or scale down");
        }
        if constexpr (std::same_as<Metric, periodic_box>) {
            const double size = metric.sizes()[axis];
            if ((x < 0 || x > size) && size < infinity<double>) [[unlikely]] {
                from.refuse(row, axis, x, ", outside the periodic box from 0 to ", rounded<Scalar>(size),
                            "; wrap it into the box");
            }
        }
    }
}

/// Refuses the first coordinate that is NaN, too large, or outside a periodic box. Returns the number of rows without
/// data that `skip_missing` has let through.
template <real Scalar, metric Metric>
std::size_t require_valid(const origin& from, const point_view<Scalar>& points, const Metric& metric, int threads,
                          bool skip_missing = false) {
    if (!std::same_as<Metric, periodic_box> && points.size > 1 && surely_in_range(points, threads)) return 0;
    std::size_t missing = 0;
    for (std::size_t row = 0; row < points.size; ++row) {
        if (skip_missing && is_missing(points.dimension, [&](std::size_t axis) { return points(row, axis); })) {
            ++missing;
        } else {
            require_valid_row(from, points, row, metric);
        }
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
inline void require_inside(std::string_view file, const bounds& box, const periodic_box& metric) {
    for (std::size_t axis = 0; axis < box.lower.size(); ++axis) {
        const double size = metric.sizes()[axis];
        require(size == infinity<double> || (box.lower[axis] >= 0 && box.upper[axis] <= size), file, ": column ", axis,
                " runs from ", box.lower[axis], " to ", box.upper[axis], ", outside the periodic box from 0 to ", size);
    }
}

template <int Dim>
void require_dimension(std::string_view call, Eigen::Index dimension) {
    require(Dim == Eigen::Dynamic || dimension == Dim, call, ": the points have ", dimension,
            " columns, but the type says ", Dim, "; each point is a row");
    require(dimension >= 1 && std::cmp_less_equal(dimension, max_dimension), call, ": the points have ", dimension,
            " columns; use 1 to ", max_dimension, ", with each point in a row");
}

/// The metric as an index uses it. A periodic box gets a size for each axis, rounded as the coordinates are.
template <real Scalar, metric Metric>
Metric fitted(std::string_view call, const Metric& metric, std::size_t dimension) {
    if constexpr (std::same_as<Metric, periodic_box>) {
        std::vector<double> sizes = metric.sizes();
        require(sizes.size() == 1 || sizes.size() == dimension, call, ": the periodic box has ", sizes.size(),
                " sizes, but the points have ", dimension, " columns");
        sizes.resize(dimension, double{sizes.front()});
        for (double& size : sizes) size = rounded<Scalar>(size);
        return periodic_box(std::move(sizes));
    } else {
        return metric;
    }
}

} // namespace starling::knn::detail
