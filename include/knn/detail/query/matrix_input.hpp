#pragma once

#include <knn/detail/query/points.hpp>
#include <knn/detail/query/present_rows.hpp>
#include <knn/detail/query/validation.hpp>
#include <starling/support/memory.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <limits>
#include <type_traits>
#include <utility>

// Turns a user's matrix into a point_view of the index's number type.
namespace starling::knn::detail {

/// Whether some values of From are not values of To.
template <class From, class To>
inline constexpr bool narrows = std::cmp_greater(std::numeric_limits<From>::digits, std::numeric_limits<To>::digits);

/// Refuses a point that rounding to Scalar moves by more than 5 millionths of the size of `box` with the point in it.
template <real Scalar, std::invocable<std::size_t> Coordinate>
void require_small_rounding(const input_name& name, std::size_t row, const bounds& box, const Coordinate& coordinate) {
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
            name.refuse(row, axis, x, ", which ", std::same_as<Scalar, float> ? "float" : "double", " rounds to ",
                        wide{static_cast<Scalar>(x)}, " while the data spans only ", extent, "; ",
                        std::same_as<Scalar, float> ? "search in double, " : "",
                        "move the data to the origin, or cast it yourself to accept the loss");
        }
    }
}

/// A matrix as Scalars, copied only if it has another type or is an expression.
template <real Scalar>
class matrix_input {
public:
    /// `box` surrounds the points that these are queries for; null if these are the points.
    template <class Derived>
    matrix_input(const input_name& name, const Eigen::DenseBase<Derived>& matrix, const bounds* box) {
        using source = typename Derived::Scalar;
        static_assert(std::is_arithmetic_v<source>, "knn: coordinates must be real numbers");
        if constexpr (std::same_as<source, Scalar> && (Derived::Flags & Eigen::DirectAccessBit) != 0) {
            set_view(matrix.derived());
        } else {
            require_memory(static_cast<double>(matrix.rows()) * static_cast<double>(matrix.cols()) * sizeof(Scalar),
                           name.call, ": a copy of the ", name.noun);
            const auto& values = matrix.derived().matrix().eval();
            copy_ = values.template cast<Scalar>();
            set_view(copy_);
            if constexpr (narrows<source, Scalar>) require_all_small_rounding(name, values, box);
        }
    }

    matrix_input(const matrix_input&) = delete;
    matrix_input(matrix_input&&) = delete;
    matrix_input& operator=(const matrix_input&) = delete;
    matrix_input& operator=(matrix_input&&) = delete;
    ~matrix_input() = default;

    [[nodiscard]] const point_view<Scalar>& view() const { return view_; }

private:
    template <class Derived>
    void set_view(const Eigen::DenseBase<Derived>& matrix) {
        const Derived& m = matrix.derived();
        view_ = {m.data(), static_cast<std::size_t>(m.rows()), static_cast<std::size_t>(m.cols()), m.rowStride(),
                 m.colStride()};
    }

    template <class Derived>
    void require_all_small_rounding(const input_name& name, const Eigen::DenseBase<Derived>& values,
                                    const bounds* box) const {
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
            require_small_rounding<Scalar>(name, row, box != nullptr ? *box : own,
                                           [&](std::size_t axis) { return at(row, axis); });
        }
    }

    row_matrix<Scalar> copy_;
    point_view<Scalar> view_;
};

} // namespace starling::knn::detail
