#pragma once

#include <knn/detail/query/distance_kernel.hpp>
#include <knn/detail/query/point_store.hpp>
#include <knn/detail/query/search_bound.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace starling::knn::detail {

/// Counts the points within a radius, and stops at `most`. Only those whose keys are within rounding error of the
/// radius get exact distances.
template <key_kernel Kernel>
class count_collector {
    using scalar = typename Kernel::scalar;

public:
    explicit count_collector(const Kernel& kernel) : kernel_(kernel) {}

    [[nodiscard]] const Kernel& kernel() const { return kernel_; }
    [[nodiscard]] const search_bound<scalar>& bound() const { return bound_; }

    void start(const scalar* query, scalar radius, std::size_t most) {
        kernel_.set_query(query);
        if (radius != radius_) { // the queries of a batch mostly share one
            radius_ = radius;
            initial_ = bound_at(kernel_, radius);
            inside_ = kernel_.below(kernel_.key_of(radius));
        }
        bound_ = initial_;
        most_ = most;
        count_ = 0;
    }

    void collect(std::size_t first, std::size_t count) { add(within(first, count)); }
    void collect_identical(std::size_t first, std::size_t count) { add(within(first, 1) * count); }

    [[nodiscard]] std::size_t finish() const { return std::min(count_, most_); }

private:
    void add(std::size_t more) {
        count_ += more;
        if (count_ >= most_) bound_ = {-1, -1};
    }

    [[nodiscard]] std::size_t within(std::size_t first, std::size_t count) const {
        std::size_t found = 0;
        for_each_block(first, count, [&](std::size_t slot, mask chosen) {
            const pack<scalar> keys = kernel_.keys(slot);
            const mask inside = chosen & (keys <= pack<scalar>(inside_));
            const mask doubtful = chosen & ~inside & (keys <= pack<scalar>(bound_.max_key));
            found += simd::lanes_in(inside);
            if (doubtful != 0) [[unlikely]]
                found += simd::lanes_in(doubtful & exactly_within(slot));
        });
        return found;
    }

    [[gnu::noinline, nodiscard]] mask exactly_within(std::size_t slot) const {
        std::array<std::uint32_t, lanes> slots{};
        std::array<double, lanes> distances{};
        (pack<std::uint32_t>::iota() + pack<std::uint32_t>(slot)).store(slots.data());
        for (std::size_t i = 0; i < lanes; i += Kernel::exact_width) kernel_.exact_distances(&slots[i], &distances[i]);
        return pack<scalar>::of_lanes([&](std::size_t i) { return distances[i]; }) <= pack<scalar>(radius_);
    }

    Kernel kernel_;
    search_bound<scalar> bound_;
    search_bound<scalar> initial_;
    scalar radius_ = -1;
    scalar inside_ = 0; ///< a key up to this is surely within the radius
    std::size_t most_ = 0;
    std::size_t count_ = 0;
};

} // namespace starling::knn::detail
