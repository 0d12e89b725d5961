#pragma once

#include <knn/detail/query/distance_kernel.hpp>
#include <knn/detail/query/points.hpp>
#include <knn/detail/query/search_bound.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace starling::knn::detail {

/// Decides which points lie within a radius. Only those whose keys are within rounding error of it get exact distances.
template <real Scalar>
struct radius_test {
    Scalar radius = -1;
    Scalar inside = 0; ///< a key up to this is surely within the radius
    search_bound<Scalar> bound;

    radius_test() = default;

    template <key_kernel Kernel>
    radius_test(const Kernel& kernel, Scalar limit)
        : radius(limit), inside(limit < infinity<Scalar> ? kernel.below(kernel.key_of(limit)) : limit),
          bound(bound_at(kernel, limit)) {}

    /// Those of the `chosen` lanes of the block at `slot`, which has these keys.
    template <key_kernel Kernel>
    [[nodiscard]] STARLING_INLINE mask passed(const Kernel& kernel, std::size_t slot, const pack<Scalar>& keys,
                                              mask chosen) const {
        const mask sure = chosen & (keys <= pack<Scalar>(inside));
        const mask possible = chosen & (keys <= pack<Scalar>(bound.max_key));
        if (sure == possible) [[likely]]
            return sure;
        return sure | (possible & exactly_within(kernel, slot));
    }

private:
    template <key_kernel Kernel>
    [[gnu::noinline, nodiscard]] mask exactly_within(const Kernel& kernel, std::size_t slot) const {
        std::array<std::uint32_t, lanes> slots{};
        std::array<double, lanes> distances{};
        (pack<std::uint32_t>::iota() + pack<std::uint32_t>(slot)).store(slots.data());
        for (std::size_t i = 0; i < lanes; i += Kernel::exact_width)
            kernel.exact_distances(&slots[i]).store(&distances[i]);
        return pack<Scalar>::of_lanes([&](std::size_t i) { return distances[i]; }) <= pack<Scalar>(radius);
    }
};

} // namespace starling::knn::detail
