#pragma once

#include <knn/detail/query/point_store.hpp>
#include <knn/metrics/metric.hpp>
#include <knn/metrics/minkowski.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace starling::knn::detail {

/// Calls `step(axis)` for each axis, unrolled if their number is fixed.
template <int Dim, std::invocable<std::size_t> Step>
[[gnu::flatten]] STARLING_INLINE void for_each_axis([[maybe_unused]] std::size_t dimension, const Step& step) {
    if constexpr (Dim != Eigen::Dynamic) {
        STARLING_UNROLL
        for (std::size_t axis = 0; axis < std::size_t{Dim}; ++axis) step(axis);
    } else {
        for (std::size_t axis = 0; axis < dimension; ++axis) step(axis);
    }
}

/// A total with one more axis, along which `x` is measured against the nearest number from `lower` to `upper`.
template <metric Metric, number_pack Pack>
STARLING_INLINE Pack add_gap(const Metric& metric, const Pack& total, const Pack& x, const Pack& lower,
                             const Pack& upper, std::size_t axis) {
    const auto to = [&](const Pack& end) { return metric.add(total, end, x, static_cast<Eigen::Index>(axis)); };
    const Pack direct = to(min(max(x, lower), upper));
    // Across the periodic boundary, the far face may be the nearer one.
    if constexpr (periodic_metric<Metric>) return min(direct, min(to(lower), to(upper)));
    return direct;
}

/// Computes distances from one query, by filter and refine.
///
/// A *key* is a metric's total, computed quickly in Scalar. Its error is bounded, so keys can rule points out.
/// An *exact* distance is what a plain loop in double gives, bit for bit on every back end. It alone decides the
/// result.
template <real Scalar, int Dim, metric Metric>
class distance_kernel {
public:
    using scalar = Scalar;

    /// As many exact distances as are worth computing at once.
    static constexpr std::size_t exact_width = std::max<std::size_t>(4, pack<double>::width);
    using exact_pack = pack<double, exact_width, true>;

    distance_kernel(const point_store<Scalar>& store, const Metric& metric)
        : coordinates_(store.coordinates.data()), rows_(store.rows.data()), dimension_(store.dimension),
          metric_(&metric) {}

    [[nodiscard]] std::size_t dimension() const { return Dim == Eigen::Dynamic ? dimension_ : std::size_t(Dim); }
    [[nodiscard]] std::uint32_t row(std::size_t slot) const { return rows_[slot]; }
    [[nodiscard]] const std::uint32_t* rows() const { return rows_; }
    [[nodiscard]] const Scalar* query() const { return query_; }

    /// `query` must stay in place while distances from it are computed.
    void set_query(const Scalar* query) { query_ = query; }

    /// For the block that starts at `slot`.
    [[nodiscard]] STARLING_INLINE pack<Scalar> keys(std::size_t slot) const {
        const Scalar* const block = coordinates_ + slot * dimension();
        return total_over_axes<pack<Scalar>>([&](const auto& total, const auto& q, std::size_t axis) {
            return metric_->add(total, pack<Scalar>::load(block + axis * lanes), q, static_cast<Eigen::Index>(axis));
        });
    }

    /// To the nearest point in each of 16 boxes, given as a pack of lower and one of upper bounds for each axis.
    [[nodiscard]] STARLING_INLINE pack<Scalar> box_keys(const Scalar* boxes) const {
        return box_totals<pack<Scalar>>(boxes, [](const Scalar* from) { return pack<Scalar>::load(from); });
    }

    /// To the farthest point in each of those boxes.
    [[nodiscard]] STARLING_INLINE pack<Scalar> far_keys(const Scalar* boxes) const {
        using keys_pack = pack<Scalar>;
        return total_over_axes<keys_pack>([&](const keys_pack& total, const keys_pack& q, std::size_t axis) {
            const auto lower = keys_pack::load(boxes + 2 * axis * lanes);
            const auto upper = keys_pack::load(boxes + (2 * axis + 1) * lanes);
            const auto to = [&](const keys_pack& x) {
                return metric_->add(total, x, q, static_cast<Eigen::Index>(axis));
            };
            keys_pack farthest = max(to(lower), to(upper));
            if constexpr (periodic_metric<Metric>) { // half a period away, if that is inside
                const keys_pack half(metric_->sizes()[axis] / 2);
                for (const keys_pack& x : {q - half, q + half}) farthest = max(farthest, to(min(max(x, lower), upper)));
            }
            return farthest;
        });
    }

    [[nodiscard]] pack<double, lanes, true> exact_box_distances(const Scalar* boxes) const {
        using exact = pack<double, lanes, true>;
        const auto widen = [](const Scalar* from) { return exact::of_lanes([&](std::size_t i) { return from[i]; }); };
        return metric_->distance(box_totals<exact>(boxes, widen));
    }

    /// To the points in `exact_width` slots.
    [[nodiscard]] STARLING_INLINE exact_pack exact_distances(const std::uint32_t* slots) const {
        return exact_distances(slots, [&](std::size_t axis) { return exact_pack(query_[axis]); });
    }

    /// The same from a query for each, whose coordinates are `queries(axis)`.
    template <std::invocable<std::size_t> Queries>
    [[nodiscard]] STARLING_INLINE exact_pack exact_distances(const std::uint32_t* slots, const Queries& queries) const {
        std::array<std::size_t, exact_width> offsets; // NOLINT(cppcoreguidelines-pro-type-member-init)
        STARLING_UNROLL
        for (std::size_t i = 0; i < exact_width; ++i) offsets[i] = offset_of(slots[i], dimension());
        exact_pack total(0);
        for_each_axis<Dim>(dimension_, [&](std::size_t axis) {
            const Scalar* const column = coordinates_ + axis * lanes;
            const auto x = exact_pack::of_lanes([&](std::size_t i) { return column[offsets[i]]; });
            total = metric_->add(total, x, queries(axis), static_cast<Eigen::Index>(axis));
        });
        return metric_->distance(total);
    }

    [[nodiscard]] Scalar key_of(double distance) const { return rounded<Scalar>(metric_->total(distance)); }

    /// Whatever has a key above this is farther than anything whose key is at most `key`.
    [[nodiscard]] Scalar above(Scalar key) const { return (key + underflow()) * (1 + margin()) + underflow(); }

    /// Whatever has a key of at most this is nearer than anything whose key is at least `key`.
    [[nodiscard]] Scalar below(Scalar key) const {
        return (std::min(key, std::numeric_limits<Scalar>::max()) - underflow()) * (1 - margin()) - underflow();
    }

private:
    // A key is off by less than a sixth of the margin as a share of itself, plus what underflowed.
    [[nodiscard]] Scalar margin() const {
        return static_cast<Scalar>(3 * (dimension() + 8)) * std::numeric_limits<Scalar>::epsilon();
    }

    [[nodiscard]] Scalar underflow() const {
        return static_cast<Scalar>(dimension()) * std::numeric_limits<Scalar>::min();
    }

    template <number_pack Pack, std::invocable<Pack, Pack, std::size_t> Add>
    [[nodiscard]] STARLING_INLINE Pack total_over_axes(const Add& add) const {
        Pack total(-0.0); // unlike 0, adding to this changes nothing, so the compiler drops the first sum
        if constexpr (Dim != Eigen::Dynamic) {
            STARLING_UNROLL
            for (std::size_t axis = 0; axis < std::size_t{Dim}; ++axis) total = add(total, Pack(query_[axis]), axis);
        } else {
            for (std::size_t axis = 0; axis < dimension_; ++axis) total = add(total, Pack(query_[axis]), axis);
        }
        return total;
    }

    template <number_pack Pack, std::invocable<const Scalar*> Load>
    [[nodiscard]] STARLING_INLINE Pack box_totals(const Scalar* boxes, const Load& load) const {
        return total_over_axes<Pack>([&](const Pack& total, const Pack& q, std::size_t axis) {
            return add_gap(*metric_, total, q, load(boxes + 2 * axis * lanes), load(boxes + (2 * axis + 1) * lanes),
                           axis);
        });
    }

    const Scalar* coordinates_;
    const std::uint32_t* rows_;
    std::size_t dimension_;
    const Metric* metric_;
    const Scalar* query_ = nullptr;
};

/// A distance_kernel of any number type, dimension and metric.
template <class Kernel>
concept key_kernel = real<typename Kernel::scalar> && requires(const Kernel kernel) { kernel.keys(0); };

} // namespace starling::knn::detail
