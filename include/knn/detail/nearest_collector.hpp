#pragma once

#include <knn/detail/collector.hpp>
#include <knn/detail/points.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

namespace starling::knn::detail {

struct measured {
    double distance;
    std::uint32_t row;
    std::uint32_t slot;

    friend bool operator<(const measured& a, const measured& b) {
        return a.distance < b.distance || (a.distance == b.distance && a.row < b.row);
    }
};

/// Finds the k nearest. It keeps no heap: candidates below the limit are appended a pack at a time, the limit is
/// lowered between leaves, and the few that remain are measured exactly and sorted once.
template <measuring Gauge>
class nearest_collector {
    using scalar = typename Gauge::scalar;
    using keys_pack = pack<scalar>;
    using slots_pack = pack<std::uint32_t>;

public:
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): its buffers are written before they are read
    explicit nearest_collector(const Gauge& gauge) : gauge_(gauge) {}

    [[nodiscard]] const Gauge& gauge() const { return gauge_; }
    [[nodiscard]] const detail::horizon<scalar>& horizon() const { return horizon_; }

    void start(const scalar* query, std::size_t k, const detail::horizon<scalar>& initial = {}) {
        gauge_.aim(query);
        horizon_ = k > 0 ? initial : detail::horizon<scalar>{-1, -1};
        k_ = k;
        size_ = 0;
        due_ = std::max<std::size_t>(k, 1);
        keys_.reserve(capacity(k));
        slots_.reserve(capacity(k));
        found_.reserve(capacity(k));
    }

    STARLING_INLINE void take(std::size_t first, std::size_t count) {
        for (; count > most_at_once; first += most_at_once, count -= most_at_once) [[unlikely]]
            take_some(first, most_at_once);
        take_some(first, count);
    }

    void take_identical(std::size_t first, std::size_t count) { take(first, std::min(count, k_)); }

    /// The neighbours in their order.
    std::span<const measured> finish() {
        if (size_ > most_ranked) {
            measure(slots_.data());
            std::sort(found_.data(), found_.data() + size_);
        } else if (size_ > 0) {
            measure(roughly_sorted().data());
            insertion_sort();
        }
        return {found_.data(), std::min(size_, k_)};
    }

private:
    static constexpr std::size_t most_at_once = 256;
    static constexpr unsigned rank_bits = 8;
    static constexpr std::size_t most_ranked = 1U << rank_bits;

    static constexpr std::size_t crowd(std::size_t k) { return 2 * k + 64; }
    static constexpr std::size_t capacity(std::size_t k) { return crowd(k) + k / 8 + most_at_once + 2 * lanes; }

    void take_some(std::size_t first, std::size_t count) {
        const Gauge gauge = gauge_; // copies that the stores below cannot alias
        scalar* const keys = keys_.data();
        std::uint32_t* const slots = slots_.data();
        const keys_pack limit(horizon_.limit);
        std::size_t size = size_;
        for_each_block(first, count, [&](std::size_t slot, mask chosen) {
            const keys_pack block = gauge.keys(slot);
            chosen &= block <= limit;
            if (keys_pack::parts > 2 && chosen == 0) return;
            block.store_chosen(keys + size, chosen);
            (slots_pack::iota() + slots_pack(slot)).store_chosen(slots + size, chosen);
            size += simd::lanes_in(chosen);
        });
        size_ = size;
        if (size >= due_) tighten();
    }

    void tighten() {
        const scalar limit = gauge_.above(bound_on_kth_key());
        if (limit < horizon_.limit) drop_above(limit);
        if (size_ > crowd(k_) || horizon_.blurred) [[unlikely]]
            settle();
        due_ = size_ + 1 + k_ / 8;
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
        horizon_.limit = limit;
    }

    /// Cuts the candidates down to k by exact distances, where keys could not.
    [[gnu::noinline]] void settle() {
        measure(slots_.data());
        std::nth_element(found_.data(), found_.data() + k_ - 1, found_.data() + size_);
        horizon_.reach = std::min(horizon_.reach, found_[k_ - 1].distance);
        horizon_.limit = std::min(horizon_.limit, gauge_.above(gauge_.key_of(horizon_.reach)));
        const auto close =
            std::count_if(keys_.data(), keys_.data() + size_, [&](scalar key) { return key <= horizon_.limit; });
        horizon_.blurred = horizon_.blurred || static_cast<std::size_t>(close) > k_ + 32;
        for (size_ = 0; size_ < k_; ++size_) {
            keys_[size_] = gauge_.key_of(found_[size_].distance);
            slots_[size_] = found_[size_].slot;
        }
    }

    /// The slots in the order of their keys' leading bits: each goes to the place that counting the smaller ones gives.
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

    void measure(std::uint32_t* slots) {
        const std::size_t size = size_;
        measured* const found = found_.data();
        slots_pack(0).store(slots + size);
        for (std::size_t i = 0; i < size; i += Gauge::batch) {
            std::array<double, Gauge::batch> distances; // NOLINT(cppcoreguidelines-pro-type-member-init)
            gauge_.exact_to(slots + i, distances.data());
            for (std::size_t j = 0; j < Gauge::batch; ++j) {
                found[i + j] = {distances[j], gauge_.row(slots[i + j]), slots[i + j]};
            }
        }
    }

    void insertion_sort() {
        measured* const found = found_.data();
        for (std::size_t i = 1; i < size_; ++i) {
            if (found[i - 1].distance < found[i].distance) [[likely]]
                continue;
            const measured moving = found[i];
            std::size_t j = i;
            for (; j > 0 && moving < found[j - 1]; --j) found[j] = found[j - 1];
            found[j] = moving;
        }
    }

    static constexpr std::size_t local = capacity(256);

    Gauge gauge_;
    detail::horizon<scalar> horizon_;
    std::size_t k_ = 0;
    std::size_t size_ = 0;
    std::size_t due_ = 0; ///< the size at which the limit is next lowered
    scratch<scalar, local> keys_;
    scratch<std::uint32_t, local> slots_;
    scratch<measured, local> found_;
    std::array<std::uint32_t, most_ranked + lanes> order_;
};

} // namespace starling::knn::detail
