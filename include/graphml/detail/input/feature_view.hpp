#pragma once

#include <graphml/detail/run_context.hpp>
#include <starling/matrix.hpp>

#include <Eigen/Core>

#include <cstddef>
#include <limits>
#include <memory>
#include <string_view>
#include <type_traits>

namespace starling::graphml::detail {

class row_reader;

/// A caller's matrix of any type and layout. Its rows are read as floats if those hold its numbers exactly, and
/// otherwise as doubles.
struct feature_view {
    const std::byte* data = nullptr;
    Index rows = 0;
    Index columns = 0;
    Index row_bytes = 0;   ///< from one row to the next
    Index column_step = 0; ///< in numbers
    std::size_t number_bytes = 0;
    bool as_double = false;
    bool in_place = false; ///< a row can be read where it lies

    /// Writes a row to `to`, which points to floats or doubles.
    void (*convert)(const feature_view&, Index row, void* to) = nullptr;
    std::shared_ptr<row_reader> (*open)(const feature_view&, bool unit_length) = nullptr;
    std::shared_ptr<const void> evaluated; ///< the values of an expression

    [[nodiscard]] feature_view middle_rows(Index first, Index count) const {
        feature_view some = *this;
        some.data += first * row_bytes;
        some.rows = count;
        return some;
    }
};

template <real Wide>
std::shared_ptr<row_reader> open_reader(const feature_view& features, bool unit_length);

/// Refuses a shape beyond the limits, and a copy with `bytes` for each number that would not fit in memory.
template <lazy = void>
void check_features(std::string_view call, Index rows, Index columns, std::size_t bytes);

template <class Scalar, real Wide>
void convert_row(const feature_view& features, Index row, void* to) {
    const auto* const from = reinterpret_cast<const Scalar*>(features.data + row * features.row_bytes);
    for (Index j = 0; j < features.columns; ++j)
        static_cast<Wide*>(to)[j] = static_cast<Wide>(from[j * features.column_step]);
}

/// The matrix must outlive the view.
template <class Derived>
feature_view view_of(std::string_view call, const Eigen::DenseBase<Derived>& features) {
    using scalar = typename Derived::Scalar;
    static_assert(std::is_arithmetic_v<scalar>, "graphml: features must be real numbers");
    if constexpr (!std::is_arithmetic_v<scalar>) {
        return {};
    } else if constexpr ((Derived::Flags & Eigen::DirectAccessBit) == 0) {
        check_features(call, features.rows(), features.cols(), sizeof(scalar));
        const auto copy = std::make_shared<const row_matrix<scalar>>(features);
        feature_view view = view_of(call, *copy);
        view.evaluated = copy;
        return view;
    } else {
        check_features(call, features.rows(), features.cols(), 0);
        using wide = std::conditional_t<std::numeric_limits<scalar>::digits <= 24, float, double>;
        const Derived& matrix = features.derived();
        return {.data = reinterpret_cast<const std::byte*>(matrix.data()),
                .rows = matrix.rows(),
                .columns = matrix.cols(),
                .row_bytes = matrix.rowStride() * Index{sizeof(scalar)},
                .column_step = matrix.colStride(),
                .number_bytes = sizeof(scalar),
                .as_double = std::is_same_v<wide, double>,
                .in_place = std::is_same_v<wide, scalar> && matrix.colStride() == 1,
                .convert = convert_row<scalar, wide>,
                .open = open_reader<wide>,
                .evaluated = {}};
    }
}

} // namespace starling::graphml::detail

#ifndef STARLING_COMPILED
#include <graphml/detail/input/row_reader.hpp>
#endif
