#pragma once

#include <knn/detail/collector.hpp>
#include <knn/detail/points.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace starling::knn::detail {

/// Counts the points within a radius, and stops once it has enough. Only those near the rim are measured exactly.
template <measuring Gauge>
class count_collector {
    using scalar = typename Gauge::scalar;

public:
    explicit count_collector(const Gauge& gauge) : gauge_(gauge) {}

    [[nodiscard]] const Gauge& gauge() const { return gauge_; }
    [[nodiscard]] const detail::horizon<scalar>& horizon() const { return horizon_; }

    void start(const scalar* query, scalar radius, std::size_t enough) {
        gauge_.aim(query);
        horizon_ = horizon_at(gauge_, radius);
        radius_ = radius;
        inside_ = gauge_.below(gauge_.key_of(radius));
        enough_ = enough;
        count_ = 0;
    }

    void take(std::size_t first, std::size_t count) { add(within(first, count)); }
    void take_identical(std::size_t first, std::size_t count) { add(within(first, 1) * count); }

    [[nodiscard]] std::size_t finish() const { return std::min(count_, enough_); }

private:
    void add(std::size_t more) {
        count_ += more;
        if (count_ >= enough_) horizon_ = {-1, -1};
    }

    [[nodiscard]] std::size_t within(std::size_t first, std::size_t count) const {
        std::size_t found = 0;
        for_each_block(first, count, [&](std::size_t slot, mask chosen) {
            const pack<scalar> keys = gauge_.keys(slot);
            const mask inside = chosen & (keys <= pack<scalar>(inside_));
            const mask rim = chosen & ~inside & (keys <= pack<scalar>(horizon_.limit));
            found += simd::lanes_in(inside);
            if (rim != 0) [[unlikely]]
                found += simd::lanes_in(rim & exactly_within(slot));
        });
        return found;
    }

    [[gnu::noinline, nodiscard]] mask exactly_within(std::size_t slot) const {
        std::array<std::uint32_t, lanes> slots{};
        std::array<double, lanes> distances{};
        (pack<std::uint32_t>::iota() + pack<std::uint32_t>(slot)).store(slots.data());
        for (std::size_t i = 0; i < lanes; i += Gauge::batch) gauge_.exact_to(&slots[i], &distances[i]);
        return pack<scalar>::of_lanes([&](std::size_t i) { return distances[i]; }) <= pack<scalar>(radius_);
    }

    Gauge gauge_;
    detail::horizon<scalar> horizon_;
    scalar radius_ = 0;
    scalar inside_ = 0; ///< a key up to this is surely within the radius
    std::size_t enough_ = 0;
    std::size_t count_ = 0;
};

} // namespace starling::knn::detail
