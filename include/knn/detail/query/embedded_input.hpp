#pragma once

#include <knn/detail/query/call_context.hpp>
#include <knn/detail/query/embedding.hpp>
#include <knn/detail/query/points.hpp>
#include <knn/detail/query/validation.hpp>
#include <starling/matrix.hpp>
#include <starling/support/memory.hpp>
#include <starling/support/require.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <string_view>

// Applies an embedding to a user's rows, and says why a row has no unit vector.
namespace starling::knn::detail {

/// How the rows of one call are embedded.
struct embedding_options {
    embedding kind = embedding::none;
    bool skip_missing = false;
    const call_context* context = nullptr; ///< needed unless the kind is `none`
};

inline void require_embeddable(std::string_view call, embedding kind, Eigen::Index columns) {
    require(kind != embedding::longitude_latitude || columns == 2, call, ": the points have ", columns,
            " columns, but great_circle takes 2: longitude, then latitude");
}

/// For the columns of a row that `embed` has turned down. Returns only if it is a row without data that may be skipped.
[[gnu::noinline]] inline void require_skippable(const input_name& name, std::size_t row, embedding kind,
                                                std::span<const double> columns, bool skip_missing) {
    for (std::size_t axis = 0; axis < columns.size(); ++axis) {
        if (std::isfinite(columns[axis])) continue;
        if (skip_missing) return;
        refuse_coordinate(name, row, axis, columns[axis], {});
    }
    if (kind == embedding::longitude_latitude) {
        name.refuse(row, 1, columns[1], ", but a latitude lies from -90 to 90; ",
                    "the columns may be swapped: give longitude, then latitude, in degrees");
    }
    require(skip_missing, name.call, ": row ", row, " of the ", name.noun,
            " is all zeros, which has no direction for the cosine metric; ", name.if_missing);
}

/// The name under which unit vectors are refused if float would move them too far.
constexpr input_name unit_vectors_name(const input_name& name) {
    return {.call = name.call, .noun = "unit vectors", .if_rounded = "or cast the data yourself to accept the loss"};
}

/// Writes the columns of a row as doubles.
using row_reader = function_ref<void(std::size_t, double*)>;

/// The unit vector of each row, or NaN for one that is skipped. Of several bad rows, the first is refused.
template <real Scalar>
row_matrix<Scalar> embedded_rows(const input_name& name, std::size_t rows, std::size_t columns, row_reader read,
                                 const embedding_options& options) {
    const std::size_t dimension = embedded_dimension(options.kind, columns);
    require_memory(static_cast<double>(rows) * static_cast<double>(dimension * sizeof(Scalar)), name.call,
                   ": the unit vectors of the ", name.noun);
    row_matrix<Scalar> units(static_cast<Eigen::Index>(rows), static_cast<Eigen::Index>(dimension));
    Scalar* const to = units.data();
    options.context->for_each_piece(rows, 1 + 16'384 / (dimension + 1), [&](piece p) {
        scratch<double, 256> point;
        point.reserve(dimension);
        for (std::size_t row = p.begin; row < p.end; ++row) {
            read(row, point.data());
            if (!embed(options.kind, {point.data(), dimension}))
                std::fill_n(point.data(), dimension, std::numeric_limits<double>::quiet_NaN());
            for (std::size_t axis = 0; axis < dimension; ++axis)
                to[row * dimension + axis] = rounded<Scalar>(point[axis]);
        }
    });
    scratch<double, 256> given;
    given.reserve(columns);
    for (std::size_t row = 0; row < rows; ++row) {
        if (!std::isnan(to[row * dimension])) continue;
        read(row, given.data());
        require_skippable(name, row, options.kind, {given.data(), columns}, options.skip_missing);
    }
    return units;
}

/// The same for a matrix.
template <real Scalar, class Derived>
row_matrix<Scalar> embedded_rows(const input_name& name, const Eigen::DenseBase<Derived>& values,
                                 const embedding_options& options) {
    const auto read = [&](std::size_t row, double* to) {
        for (Eigen::Index axis = 0; axis < values.cols(); ++axis)
            to[axis] = static_cast<double>(values(static_cast<Eigen::Index>(row), axis));
    };
    return embedded_rows<Scalar>(name, static_cast<std::size_t>(values.rows()), static_cast<std::size_t>(values.cols()),
                                 read, options);
}

} // namespace starling::knn::detail
