#pragma once

#include <knn/detail/query/distance_kernel.hpp>
#include <knn/detail/query/point_store.hpp>
#include <knn/detail/query/search_bound.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

namespace starling::knn::detail {

/// A point with its exact distance. They are ordered by that, and then by row.
struct candidate {
    double distance;
    std::uint32_t row;
    std::uint32_t slot;

    friend bool operator<(const candidate& a, const candidate& b) {
        return a.distance < b.distance || (a.distance == b.distance && a.row < b.row);
    }
};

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
        bound_ = k > 0 ? initial : search_bound<scalar>{-1, -1};
        k_ = k;
        size_ = 0;
        next_tightening_ = std::max<std::size_t>(k, 1);
        keys_.reserve(capacity(k));
        slots_.reserve(capacity(k));
        found_.reserve(capacity(k));
    }

    STARLING_INLINE void collect(std::size_t first, std::size_t count) {
        for (; count > most_per_step; first += most_per_step, count -= most_per_step) [[unlikely]]
            collect_some(first, most_per_step);
        collect_some(first, count);
    }

    void collect_identical(std::size_t first, std::size_t count) { collect(first, std::min(count, k_)); }

    /// The neighbours in their order.
    std::span<const candidate> finish() {
        if (size_ > most_ranked) {
            compute_exact(slots_.data());
            std::sort(found_.data(), found_.data() + size_);
        } else if (size_ > 0) {
            compute_exact(roughly_sorted().data());
            insertion_sort();
        }
        return {found_.data(), std::min(size_, k_)};
    }

private:
    static constexpr std::size_t most_per_step = 256;
    static constexpr unsigned rank_bits = 8;
    static constexpr std::size_t most_ranked = 1U << rank_bits;

    static constexpr std::size_t most_kept(std::size_t k) { return 2 * k + 64; }
    static constexpr std::size_t capacity(std::size_t k) { return most_kept(k) + k / 8 + most_per_step + 2 * lanes; }

    void collect_some(std::size_t first, std::size_t count) {
        const Kernel kernel = kernel_; // copies that the stores below cannot alias
        scalar* const keys = keys_.data();
        std::uint32_t* const slots = slots_.data();
        const keys_pack limit(bound_.max_key);
        std::size_t size = size_;
        for_each_block(first, count, [&](std::size_t slot, mask chosen) {
            const keys_pack block = kernel.keys(slot);
            chosen &= block <= limit;
            if (keys_pack::parts > 2 && chosen == 0) return;
            block.store_chosen(keys + size, chosen);
            (slots_pack::iota() + slots_pack(slot)).store_chosen(slots + size, chosen);
            size += simd::lanes_in(chosen);
        });
        size_ = size;
        if (size >= next_tightening_) tighten_bound();
    }

    void tighten_bound() {
        const scalar limit = kernel_.above(bound_on_kth_key());
        if (limit < bound_.max_key) drop_above(limit);
        if (size_ > most_kept(k_) || bound_.needs_exact) [[unlikely]]
            select_exactly();
        next_tightening_ = size_ + 1 + k_ / 8;
    }

    /// At least k keys are at most this, and not many more.
    scalar bound_on_kth_key() {
        scalar* const keys = keys_.data();
        if (k_ > 10) {
            if (size_ < lanes) keys_pack(infinity<scalar>).store(keys + size_);
            return simd::lowest_pivot_above(keys_pack::load(keys + std::max(size_, lanes) - lanes), keys, size_, k_);
        }
        // The few smallest keys mostly lie in different lanes.
        keys_pack(infinity<scalar>).store(keys + size_);
        keys_pack least = keys_pack::load(keys);
        for (std::size_t i = lanes; i < size_; i += lanes) least = min(least, keys_pack::load(keys + i));
        std::array<scalar, lanes> values; // NOLINT(cppcoreguidelines-pro-type-member-init)
        least.store(values.data());
        return simd::lowest_pivot_above(least, values.data(), lanes, k_);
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
        compute_exact(slots_.data());
        std::nth_element(found_.data(), found_.data() + k_ - 1, found_.data() + size_);
        bound_.max_distance = std::min(bound_.max_distance, found_[k_ - 1].distance);
        bound_.max_key = std::min(bound_.max_key, kernel_.above(kernel_.key_of(bound_.max_distance)));
        const auto close =
            std::count_if(keys_.data(), keys_.data() + size_, [&](scalar key) { return key <= bound_.max_key; });
        bound_.needs_exact = bound_.needs_exact || static_cast<std::size_t>(close) > k_ + 32;
        for (size_ = 0; size_ < k_; ++size_) {
            keys_[size_] = kernel_.key_of(found_[size_].distance);
            slots_[size_] = found_[size_].slot;
        }
    }

    /// The slots in the order of their keys' leading bits, by enumeration sort: a key's place is the count of smaller
    /// ones.
    std::span<std::uint32_t> roughly_sorted() {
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
        return order_;
    }

    void compute_exact(std::uint32_t* slots) {
        const std::size_t size = size_;
        candidate* const found = found_.data();
        slots_pack(0).store(slots + size);
        for (std::size_t i = 0; i < size; i += Kernel::exact_width) {
            std::array<double, Kernel::exact_width> distances; // NOLINT(cppcoreguidelines-pro-type-member-init)
            kernel_.exact_distances(slots + i, distances.data());
            for (std::size_t j = 0; j < Kernel::exact_width; ++j) {
                found[i + j] = {distances[j], kernel_.row(slots[i + j]), slots[i + j]};
            }
        }
    }

    void insertion_sort() {
        candidate* const found = found_.data();
        for (std::size_t i = 1; i < size_; ++i) {
            if (found[i - 1].distance < found[i].distance) [[likely]]
                continue;
            const candidate moving = found[i];
            std::size_t j = i;
            for (; j > 0 && moving < found[j - 1]; --j) found[j] = found[j - 1];
            found[j] = moving;
        }
    }

    static constexpr std::size_t local_capacity = capacity(256);

    Kernel kernel_;
    search_bound<scalar> bound_;
    std::size_t k_ = 0;
    std::size_t size_ = 0;
    std::size_t next_tightening_ = 0; ///< the size at which the bound is next lowered
    scratch<scalar, local_capacity> keys_;
    scratch<std::uint32_t, local_capacity> slots_;
    scratch<candidate, local_capacity> found_;
    std::array<std::uint32_t, most_ranked + lanes> order_;
};

} // namespace starling::knn::detail
