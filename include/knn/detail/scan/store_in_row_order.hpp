#pragma once

#include <knn/detail/query/call_context.hpp>
#include <knn/detail/query/point_store.hpp>

#include <cstddef>

namespace starling::knn::detail {

/// A store whose slot i holds row i. Empty slots pad it to a multiple of `multiple`.
template <real Scalar>
point_store<Scalar> store_in_row_order(const point_view<Scalar>& points, std::size_t multiple,
                                       const call_context& context) {
    const store_builder<Scalar> builder(round_up(points.size, multiple), points.dimension);
    context.for_each_piece(points.size, 4096, [&](piece p) {
        for (std::size_t i = p.begin; i < p.end; ++i) builder.put(i, points, i);
    });
    builder.leave_empty(points.size, builder.rows.size());
    point_store<Scalar> store{points.size, points.dimension, builder.coordinates.frozen(), builder.rows.frozen(),
                              bounds(points.dimension)};
    for_each_block(0, points.size, [&](std::size_t slot, mask chosen) {
        context.throw_if_stopped();
        for (std::size_t axis = 0; axis < points.dimension; ++axis) {
            const Scalar* const x = &store.coordinates[slot * points.dimension + axis * lanes];
            const pack<Scalar> some = choose(chosen, pack<Scalar>::load(x), pack<Scalar>(x[0]));
            store.box.include(axis, some.lowest());
            store.box.include(axis, some.highest());
        }
    });
    return store;
}

} // namespace starling::knn::detail
