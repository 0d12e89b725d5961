#pragma once

#include <knn/detail/query/distance_kernel.hpp>
#include <knn/detail/query/exact_ranking.hpp>
#include <knn/detail/query/point_store.hpp>
#include <knn/detail/query/rough_quantile.hpp>
#include <knn/detail/query/search_bound.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace starling::knn::detail {

/// Selects the k nearest without a heap. Points whose keys are within the bound are appended a pack at a time, and the
/// bound is lowered between leaves. The few that remain get exact distances, and are sorted once.
template <key_kernel Kernel>
class nearest_collector {
    using scalar = typename Kernel::scalar;
    using keys_pack = pack<scalar>;
    using slots_pack = pack<std::uint32_t>;

public:
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): its buffers are written before they are read
    explicit nearest_collector(const Kernel& kernel) : kernel_(kernel) {}

    [[nodiscard]] const Kernel& kernel() const { return kernel_; }
    [[nodiscard]] const search_bound<scalar>& bound() const { return bound_; }

    void start(const scalar* query, std::size_t k, const search_bound<scalar>& initial = {}) {
        kernel_.set_query(query);
        // Field by field: one wide load of them would wait until the last query's results are stored.
        bound_.max_key = k > 0 ? initial.max_key : -1;
        bound_.max_distance = k > 0 ? initial.max_distance : -1;
        bound_.needs_exact = k > 0 && initial.needs_exact;
        k_ = k;
        size_ = 0;
        next_tightening_ = std::max<std::size_t>(k, 1);
    }

    STARLING_INLINE void collect(std::size_t first, std::size_t count) {
        for (; count > most_per_step; first += most_per_step, count -= most_per_step) [[unlikely]]
            collect_some(first, most_per_step);
        collect_some(first, count);
    }

    void collect_identical(std::size_t first, std::size_t count) { collect(first, std::min(count, k_)); }

    /// The neighbours in their order.
    ranked_points finish() {
        std::uint32_t* const slots = size_ > 1 && size_ <= most_ranked ? roughly_sorted() : slots_.data();
        return ranked(slots);
    }

private:
    static constexpr std::size_t most_per_step = 256;
    static constexpr std::size_t most_by_lanes = 12; ///< up to this k, the least keys of the lanes give a close bound
    static constexpr unsigned rank_bits = 8;
    static constexpr std::size_t most_ranked = 1U << rank_bits;

    static constexpr std::size_t most_kept(std::size_t k) { return 2 * k + 64; }

    void make_room(std::size_t more) {
        if (size_ + more <= room_) [[likely]]
            return;
        room_ = 2 * (size_ + more);
        keys_.reserve(room_ + 2 * lanes, size_);
        slots_.reserve(room_ + 2 * lanes, size_);
    }

    void collect_some(std::size_t first, std::size_t count) {
        make_room(count);
        const Kernel kernel = kernel_; // a copy that the stores below cannot alias
        const keys_pack least = least_keys(kernel, first / lanes * lanes, first, count);
        if ((least <= keys_pack(bound_.max_key)) == 0) return;
        const bool bounds_first = k_ == 1 || size_ == 0;
        if (bounds_first) bound_by_leaf(least, first, count);
        append_within_bound(first, count);
        if (bounds_first && size_ <= k_ + k_ / 2 + 8 && !bound_.needs_exact) {
            next_tightening_ = std::max(size_ + 1 + k_ / 3, k_);
        } else if (size_ >= next_tightening_) {
            tighten_bound();
        }
    }

    /// Lowers the bound by a leaf's own keys, so that few of them are appended.
    STARLING_INLINE void bound_by_leaf(const keys_pack& least, std::size_t first, std::size_t count) {
        scalar kth = 0;
        if (k_ == 1) {
            kth = least.lowest();
            if (kernel_.above(kernel_.above(kth)) < bound_.max_key) size_ = 0; // all before are farther
        } else {
            kth = k_ <= most_by_lanes ? kth_lane(least) : kth_key(&leaf_keys_[first % lanes], count);
        }
        bound_.max_key = std::min(bound_.max_key, kernel_.above(kth));
    }

    STARLING_INLINE void append_within_bound(std::size_t first, std::size_t count) {
        const std::size_t base = first / lanes * lanes;
        const scalar* const leaf_keys = leaf_keys_.data();
        const keys_pack limit(bound_.max_key);
        scalar* const keys = keys_.data();
        std::uint32_t* const slots = slots_.data();
        std::size_t size = size_;
        for_each_block(first, count, [&](std::size_t slot, mask chosen) {
            chosen &= keys_pack::load(leaf_keys + (slot - base)) <= limit;
            simd::store_lane_numbers(slots + size, slot, chosen);
            size += simd::lanes_in(chosen);
        });
        for (std::size_t i = size_; i < size; ++i) keys[i] = leaf_keys[slots[i] - base];
        size_ = size;
    }

    /// Fills `leaf_keys_` from the block at `base` on, and returns the least in each lane.
    STARLING_INLINE keys_pack least_keys(const Kernel& kernel, std::size_t base, std::size_t first, std::size_t count) {
        const keys_pack none(infinity<scalar>);
        const std::size_t end = first + count;
        keys_pack keys = kernel.keys(base);
        keys.store(leaf_keys_.data());
        keys = choose(simd::all_lanes << first % lanes, keys, none);
        keys_pack least = none;
        std::size_t slot = base;
        while (slot + lanes < end) {
            slot += lanes;
            least = min(least, keys);
            keys = kernel.keys(slot);
            keys.store(&leaf_keys_[slot - base]);
        }
        return min(least, choose(simd::first_lanes(end - slot), keys, none));
    }

    [[nodiscard]] scalar kth_key(const scalar* keys, std::size_t size) const {
        return rough_quantile(keys, size, k_, k_ + 2 + k_ / 8);
    }

    /// The k-th lowest of a pack.
    [[nodiscard]] scalar kth_lane(const keys_pack& keys) const {
        std::array<scalar, lanes> values; // NOLINT(cppcoreguidelines-pro-type-member-init)
        keys.store(values.data());
        return simd::lowest_pivot_above(keys, values.data(), lanes, k_);
    }

    void tighten_bound() {
        const scalar limit = kernel_.above(bound_on_kth_key());
        if (limit < bound_.max_key) drop_above(limit);
        if (size_ > most_kept(k_) || bound_.needs_exact) [[unlikely]]
            select_exactly();
        next_tightening_ = size_ + 1 + k_ / 3;
    }

    /// At least k keys are at most this, and not many more.
    scalar bound_on_kth_key() {
        scalar* const keys = keys_.data();
        if (k_ > most_by_lanes) return kth_key(keys, size_);
        // The few smallest keys mostly lie in different lanes.
        keys_pack(infinity<scalar>).store(keys + size_);
        keys_pack least = keys_pack::load(keys);
        for (std::size_t i = lanes; i < size_; i += lanes) least = min(least, keys_pack::load(keys + i));
        return kth_lane(least);
    }

    void drop_above(scalar limit) {
        scalar* const keys = keys_.data();
        std::uint32_t* const slots = slots_.data();
        std::size_t kept = 0;
        for_each_block(0, size_, [&](std::size_t i, mask chosen) {
            const keys_pack some = keys_pack::load(keys + i);
            chosen &= some <= keys_pack(limit);
            some.store_chosen(keys + kept, chosen);
            slots_pack::load(slots + i).store_chosen(slots + kept, chosen);
            kept += simd::lanes_in(chosen);
        });
        size_ = kept;
        bound_.max_key = limit;
    }

    /// Cuts the candidates down to k by exact distances, where keys could not.
    [[gnu::noinline]] void select_exactly() {
        const ranked_points found = ranked(slots_.data());
        bound_.max_distance = std::min(bound_.max_distance, found.distance(k_ - 1));
        bound_.max_key = std::min(bound_.max_key, kernel_.above(kernel_.key_of(bound_.max_distance)));
        const auto close =
            std::count_if(keys_.data(), keys_.data() + size_, [&](scalar key) { return key <= bound_.max_key; });
        bound_.needs_exact = bound_.needs_exact || static_cast<std::size_t>(close) > k_ + 32;
        for (size_ = 0; size_ < k_; ++size_) {
            keys_[size_] = kernel_.key_of(found.distance(size_));
            slots_[size_] = found.slot(size_);
        }
    }

    /// The slots in the order of their keys' leading bits, by enumeration sort: a key's place is the count of smaller
    /// ones.
    std::uint32_t* roughly_sorted() {
        using limits = std::numeric_limits<scalar>;
        scalar* const keys = keys_.data();
        for (std::size_t i = 0; i < size_; i += lanes) {
            const keys_pack normal =
                min(max(keys_pack::load(keys + i), keys_pack(limits::min())), keys_pack(limits::max()));
            simd::numbered<rank_bits>(normal, i).store(keys + i);
        }
        std::array<simd::unsigned_like<scalar>, most_ranked> ranks; // NOLINT(cppcoreguidelines-pro-type-member-init)
        for (std::size_t i = 0; i < size_; i += lanes) {
            simd::count_at_most(keys_pack::load(keys + i), keys, size_).store(&ranks[i]);
        }
        for (std::size_t i = 0; i < size_; ++i) order_[ranks[i] - 1] = slots_[i];
        return order_.data();
    }

    ranked_points ranked(std::uint32_t* slots) {
        const Kernel kernel = kernel_;
        std::fill_n(slots + size_, Kernel::exact_width, size_ > 0 ? slots[0] : 0);
        return ranking_.nearest(kernel, k_, size_, [&](std::size_t j) { return slots[j]; });
    }

    /// Enough for 256 neighbours.
    static constexpr std::size_t local_capacity = most_kept(256) + 256 / 8 + most_per_step + 2 * lanes;

    Kernel kernel_;
    search_bound<scalar> bound_;
    std::size_t k_ = 0;
    std::size_t size_ = 0;
    std::size_t room_ = local_capacity - 2 * lanes;
    std::size_t next_tightening_ = 0; ///< the size at which the bound is next lowered
    scratch<scalar, local_capacity> keys_;
    scratch<std::uint32_t, local_capacity> slots_;
    exact_ranking<local_capacity> ranking_;
    alignas(cache_line) std::array<scalar, most_per_step + lanes> leaf_keys_;
    std::array<std::uint32_t, most_ranked + lanes> order_;
};

} // namespace starling::knn::detail
