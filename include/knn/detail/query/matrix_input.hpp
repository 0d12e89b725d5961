#pragma once

#include <knn/detail/query/embedded_input.hpp>
#include <knn/detail/query/point_store.hpp>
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

/// The type in which a matrix's unit vectors are made for an index of Scalars. Where the matrix is the more precise, it
/// is double, so that rounding them can be checked as rounding the matrix would be.
template <class Derived, real Scalar>
using unit_scalar = std::conditional_t<narrows<typename Derived::Scalar, Scalar>, double, Scalar>;

/// Refuses a point that rounding to Scalar moves by more than 5 millionths of the size of `box` with the point in it.
/// A box that is empty, or holds only that point, gives no size to judge by.
template <real Scalar, std::invocable<std::size_t> Coordinate>
void require_small_rounding(const input_name& name, std::size_t row, const bounds& box, const Coordinate& coordinate) {
    using wide = std::conditional_t<narrows<decltype(coordinate(0)), double>, long double, double>;
    wide extent = 0;
    bool spread = false;
    for (std::size_t axis = 0; axis < box.lower.size(); ++axis) {
        const auto x = static_cast<wide>(coordinate(axis));
        extent = std::max(extent, std::max<wide>(box.upper[axis], x) - std::min<wide>(box.lower[axis], x));
        spread = spread || box.upper[axis] > box.lower[axis] ||
                 (box.upper[axis] == box.lower[axis] && static_cast<Scalar>(x) != rounded<Scalar>(box.lower[axis]));
    }
    for (std::size_t axis = 0; axis < box.lower.size(); ++axis) {
        const auto x = static_cast<wide>(coordinate(axis));
        const wide error = std::abs(x - static_cast<Scalar>(x));
        if (error > wide{5e-6} * extent && (spread || std::isinf(error))) {
            name.refuse(row, axis, x, ", which ", std::same_as<Scalar, float> ? "float" : "double", " rounds to ",
                        wide{static_cast<Scalar>(x)}, " while the data spans only ", extent, "; ",
                        std::same_as<Scalar, float> ? "search in double, " : "", name.if_rounded);
        }
    }
}

/// Writes the unit vector of one query to a store that has an embedding. False if it has no data and is skipped. Up to
/// 256 dimensions, nothing is allocated.
template <real Scalar, std::invocable<std::size_t> Coordinate>
[[gnu::noinline]] bool embed_query(const input_name& name, const point_store<Scalar>& store,
                                   const Coordinate& coordinate, Scalar* query) {
    scratch<double, 256> point;
    point.reserve(store.dimension);
    for (std::size_t axis = 0; axis < store.columns(); ++axis) point[axis] = static_cast<double>(coordinate(axis));
    if (!embed(store.embedded, {point.data(), store.dimension})) {
        require_skippable(name, 0, store.embedded, {point.data(), store.columns()}, store.skip_missing);
        return false;
    }
    if constexpr (narrows<std::remove_cvref_t<decltype(coordinate(0))>, Scalar>)
        require_small_rounding<Scalar>(unit_vectors_name(name), 0, store.box,
                                       [&](std::size_t axis) { return point[axis]; });
    for (std::size_t axis = 0; axis < store.dimension; ++axis) query[axis] = rounded<Scalar>(point[axis]);
    return true;
}

/// The box by whose size rounding is judged.
struct data_extent {
    const bounds* index = nullptr; ///< around the points that the index has, if any
    bool with_own = false;         ///< the matrix holds points, which count too
};

/// A matrix as Scalars, copied only if it has another type, is an expression or is embedded.
template <real Scalar>
class matrix_input {
public:
    template <class Derived>
    matrix_input(const input_name& name, const Eigen::DenseBase<Derived>& matrix, data_extent box,
                 const embedding_options& options) {
        using source = typename Derived::Scalar;
        static_assert(std::is_arithmetic_v<source>, "knn: coordinates must be real numbers");
        if constexpr (std::same_as<source, Scalar> && (Derived::Flags & Eigen::DirectAccessBit) != 0) {
            options.kind == embedding::none ? set_view(matrix.derived()) : set_embedded(name, matrix, box, options);
        } else {
            require_memory(static_cast<double>(matrix.rows()) * static_cast<double>(matrix.cols()) * sizeof(Scalar),
                           name.call, ": a copy of the ", name.noun);
            const auto& values = matrix.derived().matrix().eval();
            if (options.kind != embedding::none) {
                set_embedded(name, values, box, options);
                return;
            }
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
    void set_embedded(const input_name& name, const Eigen::DenseBase<Derived>& values, data_extent box,
                      const embedding_options& options) {
        if constexpr (!std::same_as<unit_scalar<Derived, Scalar>, Scalar>) {
            const row_matrix<double> units = embedded_rows<double>(name, values, options);
            copy_ = units.template cast<Scalar>();
            set_view(copy_);
            require_all_small_rounding(unit_vectors_name(name), units, box);
        } else {
            copy_ = embedded_rows<Scalar>(name, values, options);
            set_view(copy_);
        }
    }

    template <class Derived>
    void require_all_small_rounding(const input_name& name, const Eigen::DenseBase<Derived>& values,
                                    data_extent box) const {
        const auto at = [&](std::size_t row, std::size_t axis) {
            return values(static_cast<Eigen::Index>(row), static_cast<Eigen::Index>(axis));
        };
        const auto has_data = [&](std::size_t row) {
            return !is_missing(view_.dimension, [&](std::size_t axis) { return at(row, axis); });
        };
        bounds all = box.index != nullptr && !box.index->lower.empty() ? *box.index : bounds(view_.dimension);
        for (std::size_t row = 0; box.with_own && row < view_.size; ++row) {
            if (!has_data(row)) continue;
            for (std::size_t axis = 0; axis < view_.dimension; ++axis)
                all.include(axis, static_cast<double>(at(row, axis)));
        }
        for (std::size_t row = 0; row < view_.size; ++row) {
            if (!has_data(row)) continue;
            require_small_rounding<Scalar>(name, row, all, [&](std::size_t axis) { return at(row, axis); });
        }
    }

    row_matrix<Scalar> copy_;
    point_view<Scalar> view_;
};

} // namespace starling::knn::detail
