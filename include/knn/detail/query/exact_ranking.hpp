#pragma once

#include <knn/detail/query/distance_kernel.hpp>
#include <knn/detail/query/points.hpp>
#include <starling/support/memory.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>

namespace starling::knn::detail {

/// Some points in the order of their exact distances, and then of their rows.
struct ranked_points {
    std::size_t size = 0;
    const double* distances = nullptr;
    const std::uint32_t* slots = nullptr;
    const std::uint32_t* row_of_slot = nullptr;
    std::size_t step = 1; ///< from one to the next in `distances` and `slots`

    [[nodiscard]] double distance(std::size_t j) const { return distances[j * step]; }
    [[nodiscard]] std::uint32_t slot(std::size_t j) const { return slots[j * step]; }
    [[nodiscard]] std::uint32_t row(std::size_t j) const { return row_of_slot[slot(j)]; }

    /// The number of those whose distances round to at most `radius`.
    template <real Scalar>
    [[nodiscard]] std::size_t within(Scalar radius) const {
        std::size_t count = size;
        while (count > 0 && rounded<Scalar>(distance(count - 1)) > radius) --count;
        return count;
    }
};

/// The last step of a search, which measures the few points that are left exactly and sorts them. It allocates nothing
/// for up to `Local` of them.
template <std::size_t Local>
class exact_ranking {
public:
    /// The `k` nearest of the points in the slots `slot_at(j)`. It is quickest if they come nearly in order. `slot_at`
    /// has to give valid slots for a pack beyond `size`.
    template <key_kernel Kernel, std::invocable<std::size_t> SlotAt>
    STARLING_INLINE ranked_points nearest(const Kernel& kernel, std::size_t k, std::size_t size,
                                          const SlotAt& slot_at) {
        constexpr std::size_t width = Kernel::exact_width;
        distances_.reserve(size + width);
        slots_.reserve(size + width);
        double* const distances = distances_.data();
        std::uint32_t* const slots = slots_.data();
        typename Kernel::exact_pack before(-1);
        mask unordered = 0;
        for (std::size_t i = 0; i < size; i += width) {
            std::array<std::uint32_t, width> some; // NOLINT(cppcoreguidelines-pro-type-member-init)
            STARLING_UNROLL
            for (std::size_t j = 0; j < width; ++j) slots[i + j] = some[j] = slot_at(i + j);
            const auto exact = kernel.exact_distances(some.data());
            exact.store(distances + i);
            unordered |= (exact <= simd::shifted_after(before, exact)) & simd::first_lanes(size - i);
            before = exact;
        }
        if (unordered != 0) sort(size, kernel.rows());
        return {std::min(size, k), distances, slots, kernel.rows()};
    }

private:
    struct entry {
        double distance;
        std::uint32_t row;
        std::uint32_t slot;

        friend bool operator<(const entry& a, const entry& b) {
            return a.distance < b.distance || (a.distance == b.distance && a.row < b.row);
        }
    };

    /// By insertion, until that has proved slow.
    [[gnu::noinline]] void sort(std::size_t size, const std::uint32_t* rows) {
        double* const distances = distances_.data();
        std::uint32_t* const slots = slots_.data();
        const auto at = [&](std::size_t i) { return entry{distances[i], rows[slots[i]], slots[i]}; };
        const auto put = [&](std::size_t i, const entry& e) {
            distances[i] = e.distance;
            slots[i] = e.slot;
        };
        for (std::size_t i = 1, moves = 0; i < size; ++i) {
            if (distances[i - 1] < distances[i]) [[likely]]
                continue;
            const entry moving = at(i);
            std::size_t j = i;
            for (; j > 0 && moving < at(j - 1); --j) put(j, at(j - 1));
            put(j, moving);
            moves += i - j;
            if (moves < 4 * i + 64) continue;
            entries_.reserve(size);
            for (j = 0; j < size; ++j) entries_[j] = at(j);
            std::sort(entries_.data(), entries_.data() + size);
            for (j = 0; j < size; ++j) put(j, entries_[j]);
            return;
        }
    }

    scratch<double, Local + lanes> distances_;
    scratch<std::uint32_t, Local + lanes> slots_;
    scratch<entry, Local> entries_;
};

} // namespace starling::knn::detail
