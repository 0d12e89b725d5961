#pragma once

#include <knn/detail/packet/kernel.hpp>
#include <knn/detail/packet/selection.hpp>
#include <knn/detail/query/rough_quantile.hpp>
#include <knn/detail/query/search_bound.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace starling::knn::detail {

/// Collects the nearest points of a whole packet. A leaf is entered if any query may gain from it. Its points are first
/// measured, 16 at once, against the box of the queries, and then each that is left against all of them.
template <real Scalar, int Dim, metric Metric>
class packet_collector {
public:
    using kernel_type = packet_kernel<Scalar, Dim, Metric>;

    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): its buffers are written before they are read
    packet_collector(const point_store<Scalar>& store, const Metric& metric)
        : kernel_(store, metric), centre_kernel_(store, metric) {}

    [[nodiscard]] const kernel_type& kernel() const { return kernel_; }
    [[nodiscard]] const search_bound<Scalar>& bound() const { return bound_; }
    [[nodiscard]] const packet_selection& selection() const { return selection_; }

    /// Measures from the middle of the packet.
    [[nodiscard]] const distance_kernel<Scalar, Dim, Metric>& centre() const { return centre_kernel_; }

    /// The work so far, and what it would have been to search for each query alone. The unit is about the time that one
    /// point takes to be measured against a packet, and the costs below are fitted to timings in 2 to 8 dimensions. The
    /// search gives up at twice the work of the other way.
    [[nodiscard]] std::size_t work() const { return work_; }
    [[nodiscard]] std::size_t work_alone() const { return work_alone_; }

    void start(const split_buffer<Scalar>& buffer, point_range queries, std::size_t k, const packet_keys& limit) {
        kernel_.set_queries(buffer, queries);
        kernel_.copy_centre(centre_.data());
        centre_kernel_.set_query(centre_.data());
        selection_.start(k, limit);
        bound_.max_key = selection_.limit().highest();
        k_ = k;
        work_ = 0;
        work_alone_ = queries.size * start_cost_alone(k);
        entering_ = queries_ = simd::first_lanes(queries.size);
    }

    /// Whether any query is near enough to one of a node's boxes.
    bool enters(const Scalar* box) {
        work_ += box_cost;
        entering_ = queries_ & (kernel_.lane_box_keys(box) <= selection_.limit());
        return entering_ != 0;
    }

    void collect(std::size_t first, std::size_t count) {
        for (std::size_t done = 0; done < count && !gave_up(); done += most_per_step)
            collect_some(first + done, std::min(count - done, most_per_step));
    }

    void collect_identical(std::size_t first, std::size_t count) { collect(first, std::min(count, k_)); }

    /// False if it gave up.
    bool finish() { return !gave_up() && selection_.finish(); }

private:
    static constexpr std::size_t most_per_step = 256;

    static constexpr std::size_t box_cost = 4;
    static constexpr std::size_t leaf_cost(std::size_t count) { return 16 + count / 8; }
    static constexpr std::size_t leaf_cost_alone(std::size_t count) { return 4 + (count + 8) / 16; }
    static constexpr std::size_t start_cost_alone(std::size_t k) { return 12 + std::min<std::size_t>(k, 32) / 2; }

    [[nodiscard]] bool gave_up() const { return bound_.max_key < 0; }

    void collect_some(std::size_t first, std::size_t count) {
        work_ += leaf_cost(count);
        work_alone_ += simd::lanes_in(entering_) * leaf_cost_alone(count);
        if (work_ > 2 * work_alone_ || selection_.size() + count > packet_selection::most_points) {
            bound_.max_key = -1; // which ends the traversal
            return;
        }
        const std::size_t seeds = k_ + 16;
        if (selection_.size() == 0 && count > seeds + 8) {
            // The points nearest to the centre come first, since they set limits that keep most others out.
            const Scalar cut = centre_quantile(first, count, seeds);
            const auto is_seed = [&](std::size_t slot) {
                return pack<Scalar>::load(&centre_keys_[slot - first / lanes * lanes]) <= pack<Scalar>(cut);
            };
            offer(first, count, is_seed);
            const pack<Scalar> limit(selection_.limit().highest());
            offer(first, count, [&](std::size_t slot) { return ~is_seed(slot) & (kernel_.keys(slot) <= limit); });
        } else {
            const pack<Scalar> limit(choose(entering_, selection_.limit(), packet_keys(0)).highest());
            offer(first, count, [&](std::size_t slot) { return kernel_.keys(slot) <= limit; });
        }
        bound_.max_key = selection_.limit().highest();
    }

    /// Fills `centre_keys_` from the first block of these slots on, and gives a key that about `rank` do not exceed.
    Scalar centre_quantile(std::size_t first, std::size_t count, std::size_t rank) {
        for_each_block(first, count, [&](std::size_t slot, mask /*chosen*/) {
            centre_kernel_.keys(slot).store(&centre_keys_[slot - first / lanes * lanes]);
        });
        return rough_quantile(&centre_keys_[first % lanes], count, rank, rank + 8);
    }

    /// Gives the selection those of some slots that `passes(block)` chooses.
    template <std::invocable<std::size_t> Filter>
    STARLING_INLINE void offer(std::size_t first, std::size_t count, const Filter& passes) {
        std::size_t size = 0;
        for_each_block(first, count, [&](std::size_t slot, mask chosen) {
            chosen &= passes(slot);
            simd::store_lane_numbers(&slots_[size], slot, chosen);
            size += simd::lanes_in(chosen);
        });
        if (size > 0) offer_listed(size);
    }

    [[gnu::noinline]] void offer_listed(std::size_t size) {
        constexpr std::size_t between_tightenings = 16;
        const kernel_type kernel = kernel_; // a copy that the selection's stores cannot alias
        work_ += size;
        for (std::size_t i = 0; i < size; i += between_tightenings) {
            selection_.append(&slots_[i], std::min(between_tightenings, size - i),
                              [&](std::uint32_t slot) { return kernel.lane_keys(slot); });
            selection_.tighten(/*all=*/i + between_tightenings >= size);
        }
    }

    kernel_type kernel_;
    distance_kernel<Scalar, Dim, Metric> centre_kernel_;
    search_bound<Scalar> bound_;
    std::size_t k_ = 0;
    std::size_t work_ = 0;
    std::size_t work_alone_ = 0;
    mask queries_ = 0;
    mask entering_ = 0; ///< the queries that are near the box last entered
    std::array<Scalar, max_packet_dimension> centre_;
    std::array<Scalar, most_per_step + 2 * lanes> centre_keys_;
    std::array<std::uint32_t, most_per_step + lanes> slots_;
    packet_selection selection_;
};

} // namespace starling::knn::detail
