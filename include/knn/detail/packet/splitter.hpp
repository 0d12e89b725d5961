#pragma once

#include <knn/detail/packet/lanes.hpp>
#include <knn/detail/query/rough_quantile.hpp>
#include <knn/detail/tree/split_buffer.hpp>
#include <knn/splits/largest_range.hpp>
#include <starling/detail/function_ref.hpp>

#include <cstddef>

namespace starling::knn::detail {

/// Splits some queries into as few packets as hold them, by cuts across their widest axis, and visits each.
template <real Scalar>
// NOLINTNEXTLINE(misc-no-recursion): on the smaller side only
void for_each_packet(split_buffer<Scalar>& buffer, point_range r, function_ref<void(point_range)> visit) {
    while (r.size > packet_lanes) {
        const cell<Scalar> c = buffer.cell_of(r);
        const Eigen::Index axis = largest_range{}(c);
        const std::size_t packets = pieces_in(r.size, packet_lanes);
        const std::size_t most = packets / 2 * packet_lanes;
        const std::size_t fewest = std::max(r.size - (packets * packet_lanes - most), most - packet_lanes / 2);
        const Scalar value =
            rough_quantile(c.points.col(axis).data(), r.size, c.lower[axis], c.upper[axis], fewest, most);
        const split_sides sides =
            value < c.upper[axis] ? buffer.split(r, static_cast<std::size_t>(axis), value) : buffer.halve(r);
        for_each_packet(buffer, sides.smaller, visit);
        r = sides.larger;
    }
    if (r.size > 0) visit(r);
}

} // namespace starling::knn::detail
