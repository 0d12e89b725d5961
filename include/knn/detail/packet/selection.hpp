#pragma once

#include <knn/detail/packet/lanes.hpp>
#include <starling/detail/compiled.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace starling::knn::detail {

/// Keeps the lowest keys of each lane of a packet in order, by a merging network.
///
/// A point that is within any lane's limit gets a number, which replaces the lowest bits of its keys. Read as integers,
/// such *tagged* keys are then sorted by minima and maxima alone. Their order is that of the distances only where their
/// other bits differ by more than 1, which is more than a key's rounding error.
class packet_selection {
    using tagged = pack<std::int32_t, packet_lanes>;

    static constexpr std::int32_t tag_bits = 1023;
    static constexpr std::int32_t none = std::numeric_limits<std::int32_t>::max(); ///< as a float, a NaN
    static constexpr std::size_t step = 4; ///< the points that are merged at once

public:
    static constexpr std::size_t most_points = tag_bits - step;
    static constexpr std::size_t most_ranks = 160;

    // NOLINTNEXTLINE(modernize-use-equals-default,cppcoreguidelines-pro-type-member-init): written before read
    packet_selection() {}

    /// For the `k` lowest keys that are within `limit`.
    void start(std::size_t k, const packet_keys& limit) {
        k_ = k;
        ranks_ = round_up(k + 1, step);
        keeps_all_ = ranks_ > most_ranks;
        size_ = merged_ = filled_ = 0;
        limit_ = above(simd::reinterpreted<std::int32_t>(limit));
    }

    /// A point with a key above this is not among the k nearest of that lane.
    [[nodiscard]] const packet_keys& limit() const { return limit_; }

    [[nodiscard]] std::size_t size() const { return size_; }

    /// Appends those of some points that are within a limit, with no branch. `keys_of(slot)` gives their keys. There
    /// must be room for them all.
    template <std::invocable<std::uint32_t> Keys>
    STARLING_INLINE void append(const std::uint32_t* slots, std::size_t count, const Keys& keys_of) {
        const packet_keys limit = limit_;
        std::size_t size = size_;
        for (std::size_t i = 0; i < count; ++i) {
            const std::uint32_t slot = slots[i];
            const packet_keys keys = keys_of(slot);
            keys_[size] = keys;
            slots_[size] = slot;
            size += (keys <= limit) != 0 ? 1U : 0U;
        }
        size_ = size;
    }

    /// Lowers the limits by the points appended: by `all`, or by those that fill whole steps.
    void tighten(bool all) {
        if (keeps_all_) return;
        merge(all);
        if (filled_ >= k_) limit_ = min(limit_, above(best_[k_ - 1]));
    }

    /// Puts the lowest keys in order. False if some lane has too many.
    bool finish() {
        if (keeps_all_) {
            pack<std::uint32_t, packet_lanes> counts(0);
            for (std::size_t i = 0; i < size_; ++i) counts = simd::counted_if_at_most(counts, keys_[i], limit_);
            ranks_ = round_up(static_cast<std::size_t>(simd::reinterpreted<std::int32_t>(counts).highest()), step);
            if (ranks_ > most_ranks) return false;
        }
        merge(/*all=*/true);
        slots_[tag_bits] = slots_[0];
        std::fill_n(&best_[filled_], pack<double>::width > step ? 2 * step : step, tagged(none));
        return true;
    }

    /// For each lane, how many of its sorted keys are within its limit.
    [[nodiscard]] pack<std::uint32_t, packet_lanes> counts() const {
        pack<std::uint32_t, packet_lanes> counts(0);
        for (std::size_t rank = 0; rank < filled_; ++rank)
            counts = simd::counted_if_at_most(counts, untagged(best_[rank]), limit_);
        return counts;
    }

    /// Whether a lane with that count has no other point within its limit.
    [[nodiscard]] bool is_all(std::size_t count) const { return keeps_all_ || count < ranks_; }

    /// Up to 7 ranks beyond a lane's count, it gives some other point's.
    [[nodiscard]] std::uint32_t slot(std::size_t lane, std::size_t rank) const {
        return slots_[static_cast<std::size_t>(best_[rank][lane] & tag_bits)];
    }

    /// Writes the slots of all the points within a lane's limit, and returns their number.
    std::size_t list_within(std::size_t lane, std::uint32_t* slots) const {
        const float limit = limit_[lane];
        std::size_t count = 0;
        for (std::size_t i = 0; i < size_; ++i) {
            slots[count] = slots_[i];
            count += keys_[i][lane] <= limit ? 1U : 0U;
        }
        return count;
    }

private:
    using one_register = pack<std::int32_t, tagged::width>;
    using group = std::array<one_register, step>;

    STARLING_INLINE static packet_keys untagged(const tagged& keys) {
        return simd::reinterpreted<float>(keys & tagged(~tag_bits));
    }

    /// The highest key that may belong to a nearer point than these do. Below 2^-100, keys may have underflowed.
    STARLING_INLINE static packet_keys above(const tagged& keys) {
        const tagged infinite(std::bit_cast<std::int32_t>(infinity<float>));
        const tagged next = (min(keys, infinite) | tagged(tag_bits)) + tagged(tag_bits + 1);
        const tagged least(std::bit_cast<std::int32_t>(0x1p-100F) | tag_bits);
        return simd::reinterpreted<float>(min(max(next, least), infinite));
    }

    STARLING_INLINE static void order(one_register& low, one_register& high) {
        const one_register lesser = min(low, high);
        high = max(low, high);
        low = lesser;
    }

    /// Batcher's odd-even merge of two sorted groups. `a` gets the lower half.
    STARLING_INLINE static void merge_groups(group& a, group& b) {
        order(a[0], b[0]), order(a[1], b[1]), order(a[2], b[2]), order(a[3], b[3]);
        order(a[2], b[0]), order(a[3], b[1]);
        order(a[1], a[2]), order(a[3], b[0]), order(b[1], b[2]);
    }

    [[gnu::noinline]] void merge(bool all) {
        const std::size_t size = size_;
        const std::size_t end = all ? size : size - (size - merged_) % step;
        const std::size_t ranks = ranks_;
        std::size_t filled = filled_;
        for (std::size_t i = merged_; i < end; i += step) {
            for (std::size_t part = 0; part < tagged::parts; ++part) merge_step(i, size, part, filled);
            filled = std::min(filled + step, ranks);
        }
        merged_ = end;
        filled_ = filled;
    }

    /// Passes one register of the points from `first` through the `filled` ranks. What is left lands beyond them.
    STARLING_INLINE void merge_step(std::size_t first, std::size_t size, std::size_t part, std::size_t filled) {
        group moving; // NOLINT(cppcoreguidelines-pro-type-member-init)
        STARLING_UNROLL
        for (std::size_t j = 0; j < step; ++j) {
            const std::int32_t tag = first + j < size ? static_cast<std::int32_t>(first + j) : none;
            moving[j].at[0] = (simd::i32(keys_[first + j].at[part]) & (none & ~tag_bits)) | tag;
        }
        order(moving[0], moving[1]), order(moving[2], moving[3]);
        order(moving[0], moving[2]), order(moving[1], moving[3]);
        order(moving[1], moving[2]);
        for (std::size_t rank = 0; rank < filled; rank += step) {
            group kept; // NOLINT(cppcoreguidelines-pro-type-member-init)
            STARLING_UNROLL
            for (std::size_t j = 0; j < step; ++j) kept[j].at[0] = best_[rank + j].at[part];
            merge_groups(kept, moving);
            STARLING_UNROLL
            for (std::size_t j = 0; j < step; ++j) best_[rank + j].at[part] = kept[j].at[0];
        }
        STARLING_UNROLL
        for (std::size_t j = 0; j < step; ++j) best_[filled + j].at[part] = moving[j].at[0];
    }

    std::size_t k_ = 0;
    std::size_t ranks_ = 0;  ///< how many keys each lane keeps
    std::size_t filled_ = 0; ///< how many it has
    std::size_t size_ = 0;   ///< the points appended
    std::size_t merged_ = 0; ///< those of them that have passed through the network
    bool keeps_all_ = false; ///< k is too large to lower the limits, so every key within them is sorted at the end
    packet_keys limit_;
    std::array<tagged, most_ranks + 2 * step> best_;
    std::array<std::uint32_t, tag_bits + 1> slots_;
    std::array<packet_keys, tag_bits + 1> keys_;
};

} // namespace starling::knn::detail
