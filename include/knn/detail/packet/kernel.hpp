#pragma once

#include <knn/detail/packet/lanes.hpp>
#include <knn/detail/query/distance_kernel.hpp>
#include <knn/detail/query/point_store.hpp>
#include <knn/detail/tree/split_buffer.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>

namespace starling::knn::detail {

/// Computes keys for a packet, as a distance_kernel does for one query: from each of its queries to
/// one point or box, or from the box around them to 16.
template <real Scalar, int Dim, metric Metric>
class packet_kernel {
    using lane_pack = pack<Scalar, packet_lanes>;

public:
    using scalar = Scalar;

    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): set_queries fills the rest
    packet_kernel(const point_store<Scalar>& store, const Metric& metric)
        : coordinates_(store.coordinates.data()), dimension_(store.dimension), metric_(&metric) {}

    [[nodiscard]] std::size_t dimension() const { return Dim == Eigen::Dynamic ? dimension_ : std::size_t(Dim); }

    /// Lanes that are left over repeat the first query.
    void set_queries(const split_buffer<Scalar>& buffer, point_range r) {
        for (std::size_t axis = 0; axis < dimension(); ++axis) {
            const Scalar* const x = buffer.column(axis) + r.begin;
            queries_[axis] = choose(simd::first_lanes(r.size), lane_pack::load(x), lane_pack(x[0]));
            lower_[axis] = queries_[axis].lowest();
            upper_[axis] = queries_[axis].highest();
        }
    }

    [[nodiscard]] Scalar coordinate(std::size_t lane, std::size_t axis) const { return queries_[axis][lane]; }

    void copy_query(std::size_t lane, Scalar* to) const {
        for (std::size_t axis = 0; axis < dimension(); ++axis) to[axis] = coordinate(lane, axis);
    }

    void copy_centre(Scalar* to) const {
        for (std::size_t axis = 0; axis < dimension(); ++axis) to[axis] = lower_[axis] / 2 + upper_[axis] / 2;
    }

    /// From the box to the block that starts at `slot`.
    [[nodiscard]] STARLING_INLINE pack<Scalar> keys(std::size_t slot) const {
        const Scalar* const block = coordinates_ + slot * dimension();
        return total_over_axes<pack<Scalar>>([&](const pack<Scalar>& total, std::size_t axis) {
            return add_gap(*metric_, total, pack<Scalar>::load(block + axis * lanes), pack<Scalar>(lower_[axis]),
                           pack<Scalar>(upper_[axis]), axis);
        });
    }

    /// From the box to each of a node's boxes.
    [[nodiscard]] STARLING_INLINE pack<Scalar> box_keys(const Scalar* boxes) const {
        return total_over_axes<pack<Scalar>>([&](const pack<Scalar>& total, std::size_t axis) {
            const auto lower = pack<Scalar>::load(boxes + 2 * axis * lanes);
            const auto upper = pack<Scalar>::load(boxes + (2 * axis + 1) * lanes);
            const auto from = [&](const pack<Scalar>& x) { return add_gap(*metric_, total, x, lower, upper, axis); };
            const pack<Scalar> low(lower_[axis]);
            const pack<Scalar> high(upper_[axis]);
            const pack<Scalar> direct = from(min(max(lower, low), high));
            if constexpr (periodic_metric<Metric>) return min(direct, min(from(low), from(high)));
            return direct;
        });
    }

    /// From each query to the point in `slot`.
    [[nodiscard]] STARLING_INLINE packet_keys lane_keys(std::size_t slot) const {
        const Scalar* const x = coordinates_ + offset_of(slot, dimension());
        return simd::converted<packet_keys>(total_over_axes<lane_pack>([&](const lane_pack& total, std::size_t axis) {
            return metric_->add(total, lane_pack(x[axis * lanes]), queries_[axis], static_cast<Eigen::Index>(axis));
        }));
    }

    /// From each query to one of a node's boxes, whose first lower bound is at `box`.
    [[nodiscard]] STARLING_INLINE packet_keys lane_box_keys(const Scalar* box) const {
        return simd::converted<packet_keys>(total_over_axes<lane_pack>([&](const lane_pack& total, std::size_t axis) {
            return add_gap(*metric_, total, queries_[axis], lane_pack(box[2 * axis * lanes]),
                           lane_pack(box[(2 * axis + 1) * lanes]), axis);
        }));
    }

private:
    template <number_pack Pack, std::invocable<Pack, std::size_t> Add>
    [[nodiscard]] STARLING_INLINE Pack total_over_axes(const Add& add) const {
        Pack total(-0.0);
        for_each_axis<Dim>(dimension_, [&](std::size_t axis) { total = add(total, axis); });
        return total;
    }

    static constexpr std::size_t axes = Dim == Eigen::Dynamic ? max_packet_dimension : std::size_t(Dim);

    const Scalar* coordinates_;
    std::size_t dimension_;
    const Metric* metric_;
    std::array<lane_pack, axes> queries_;
    std::array<Scalar, axes> lower_;
    std::array<Scalar, axes> upper_;
};

} // namespace starling::knn::detail
