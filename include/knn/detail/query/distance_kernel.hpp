#pragma once

#include <knn/detail/query/point_store.hpp>
#include <knn/metrics/metric.hpp>
#include <knn/metrics/periodic_box.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace starling::knn::detail {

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

    distance_kernel(const point_store<Scalar>& store, const Metric& metric)
        : coordinates_(store.coordinates.data()), rows_(store.rows.data()), dimension_(store.dimension),
          metric_(&metric) {}

    [[nodiscard]] std::size_t dimension() const { return Dim == Eigen::Dynamic ? dimension_ : std::size_t(Dim); }
    [[nodiscard]] std::uint32_t row(std::size_t slot) const { return rows_[slot]; }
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

    [[nodiscard]] pack<double, lanes, true> exact_box_distances(const Scalar* boxes) const {
        using exact = pack<double, lanes, true>;
        const auto widen = [](const Scalar* from) { return exact::of_lanes([&](std::size_t i) { return from[i]; }); };
        return metric_->distance(box_totals<exact>(boxes, widen));
    }

    /// To the points in `exact_width` slots.
    STARLING_INLINE void exact_distances(const std::uint32_t* slots, double* distances) const {
        using exact = pack<double, exact_width, true>;
        const auto totals = total_over_axes<exact>([&](const exact& total, const exact& q, std::size_t axis) {
            const Scalar* const column = coordinates_ + axis * lanes;
            const auto x = exact::of_lanes([&](std::size_t i) { return column[offset_of(slots[i], dimension())]; });
            return metric_->add(total, x, q, static_cast<Eigen::Index>(axis));
        });
        metric_->distance(totals).store(distances);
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
        Pack total(0);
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
            const Pack lower = load(boxes + 2 * axis * lanes);
            const Pack upper = load(boxes + (2 * axis + 1) * lanes);
            const auto to = [&](const Pack& x) { return metric_->add(total, x, q, static_cast<Eigen::Index>(axis)); };
            const Pack direct = to(min(max(q, lower), upper));
            // Across the periodic boundary, the far face may be the nearer one.
            if constexpr (std::same_as<Metric, periodic_box>) return min(direct, min(to(lower), to(upper)));
            return direct;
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
