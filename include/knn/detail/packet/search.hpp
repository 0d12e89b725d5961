#pragma once

#include <knn/detail/packet/collector.hpp>
#include <knn/detail/packet/splitter.hpp>
#include <knn/detail/query/exact_ranking.hpp>
#include <knn/detail/query/searcher.hpp>
#include <knn/detail/tree/query_list.hpp>
#include <knn/detail/tree/traversal.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace starling::knn::detail {

/// Answers groups of queries in packets, on one thread. After a group that would have been quicker query by query, it
/// passes over some, with exponential backoff.
template <real Scalar, int Dim, metric Metric>
class packet_search {
    using point_kernel = distance_kernel<Scalar, Dim, Metric>;
    using lane_counts = pack<std::uint32_t, packet_lanes>;

    static constexpr std::size_t most_together = 32; ///< the largest k that is ranked for several lanes at once
    static constexpr std::size_t most_loss = 1500;   ///< of work in one group: about that of three packets

public:
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): its buffers are written before they are read
    packet_search(const tree_layout<Scalar>& tree, const Metric& metric, const query_batch<Scalar>& queries)
        : tree_(tree), queries_(queries), buffer_(tree.store.dimension), collector_(tree.store, metric) {}

    /// Writes the answers of some of a group's queries, and adds the others to `singles`.
    template <neighbors_writer Writer, collector Collector>
    void answer(point_range group, const Writer& writer, Collector& single, query_list<Scalar>& singles,
                const call_context& context) {
        if (groups_to_pass_ > 0) {
            --groups_to_pass_;
            return singles.add(group);
        }
        std::size_t spent = 0;
        std::size_t saved = 0;
        for_each_packet<Scalar>(buffer_, buffer_.load(queries_.points, group.begin, group.size), [&](point_range r) {
            context.throw_if_stopped();
            if (r.size >= 4 && spent <= saved + most_loss) {
                const bool found = search(r, writer, single.kernel());
                spent += collector_.work();
                saved += found ? collector_.work_alone() : 0;
                if (found) return write(r, writer, single);
            }
            for (std::size_t i = 0; i < r.size; ++i) singles.add({buffer_.rows()[r.begin + i], 1});
        });
        backoff_ = spent > saved ? std::min<std::size_t>(2 * backoff_ + 1, 31) : 0;
        groups_to_pass_ = backoff_;
    }

private:
    /// False if it gave up.
    template <neighbors_writer Writer>
    bool search(point_range r, const Writer& writer, const point_kernel& kernel) {
        std::array<float, packet_lanes> limits{};
        Scalar radius = -1;
        for (std::size_t lane = 0; lane < r.size; ++lane) {
            const Scalar own = writer.radius_of(queries_.row(buffer_.rows()[r.begin + lane]));
            limits[lane] = own == radius ? limits[lane - 1] : rounded<float>(bound_at(kernel, own).max_key);
            radius = own;
        }
        std::fill(limits.begin() + static_cast<std::ptrdiff_t>(r.size), limits.end(), limits[0]);
        collector_.start(buffer_, r, writer.wanted(), packet_keys::load(limits.data()));
        tree_.search(collector_, tree_.start_leaf(collector_.centre()));
        return collector_.finish();
    }

    template <neighbors_writer Writer, collector Collector>
    [[gnu::noinline]] void write(point_range r, const Writer writer, Collector& single) {
        const query_batch<Scalar> queries = queries_;
        const lane_counts counts = collector_.selection().counts();
        const std::size_t k = writer.wanted();
        const point_kernel kernel = single.kernel();
        mask ranked = 0;
        for (std::size_t lane = 0; lane < r.size && k <= most_together; lane += point_kernel::exact_width)
            ranked |= rank_together(kernel, k, lane, counts) << lane;
        for (std::size_t lane = 0; lane < r.size; ++lane) {
            // The rows of a result lie far apart. Each query fetches that of a later one, which spreads the loads.
            const std::size_t number = buffer_.rows()[r.begin + lane];
            if (const std::size_t later = number + 64; later < queries.points.size && queries.row(later) != no_row)
                writer.prefetch(queries.row(later));
            if ((ranked >> lane & 1U) != 0) {
                writer.write(single, queries.row(number),
                             {k, &distances_[lane], &nearest_[lane], kernel.rows(), packet_lanes});
            } else {
                writer.write(single, queries.row(number), rank_alone(kernel, k, lane, counts[lane]));
            }
        }
    }

    /// Measures the k nearest of a few lanes from `first` exactly, rank by rank. Returns those of them whose keys have
    /// chosen and ordered their points rightly.
    STARLING_INLINE mask rank_together(const point_kernel& kernel, std::size_t k, std::size_t first,
                                       const lane_counts& counts) {
        using exact_pack = typename point_kernel::exact_pack;
        constexpr std::size_t width = point_kernel::exact_width;
        mask right = 0;
        STARLING_UNROLL
        for (std::size_t i = 0; i < width; ++i) right |= (counts[first + i] == k ? 1U : 0U) << i;
        if (right == 0) return 0;
        std::array<exact_pack, max_packet_dimension> queries; // NOLINT(cppcoreguidelines-pro-type-member-init)
        for_each_axis<Dim>(kernel.dimension(), [&](std::size_t axis) {
            queries[axis] =
                exact_pack::of_lanes([&](std::size_t i) { return collector_.kernel().coordinate(first + i, axis); });
        });
        exact_pack before(-1);
        for (std::size_t rank = 0; rank < k; ++rank) {
            std::array<std::uint32_t, width> slots; // NOLINT(cppcoreguidelines-pro-type-member-init)
            STARLING_UNROLL
            for (std::size_t i = 0; i < width; ++i)
                nearest_[rank * packet_lanes + first + i] = slots[i] = collector_.selection().slot(first + i, rank);
            const exact_pack exact =
                kernel.exact_distances(slots.data(), [&](std::size_t axis) { return queries[axis]; });
            exact.store(&distances_[rank * packet_lanes + first]);
            right &= ~(exact <= before);
            before = exact;
        }
        return right;
    }

    /// For a lane with `count` sorted keys within its limit.
    [[gnu::noinline]] ranked_points rank_alone(point_kernel kernel, std::size_t k, std::size_t lane,
                                               std::size_t count) {
        const packet_selection& selection = collector_.selection();
        std::array<Scalar, max_packet_dimension> query; // NOLINT(cppcoreguidelines-pro-type-member-init)
        collector_.kernel().copy_query(lane, query.data());
        kernel.set_query(query.data());
        if (selection.is_all(count)) [[likely]]
            return ranking_.nearest(kernel, k, count, [&](std::size_t rank) { return selection.slot(lane, rank); });
        const std::size_t size = selection.list_within(lane, slots_.data());
        std::fill_n(&slots_[size], lanes, slots_[0]);
        return ranking_.nearest(kernel, k, size, [&](std::size_t j) { return slots_[j]; });
    }

    tree_traversal<Scalar> tree_;
    query_batch<Scalar> queries_;
    split_buffer<Scalar> buffer_;
    std::size_t backoff_ = 0;
    std::size_t groups_to_pass_ = 0;
    packet_collector<Scalar, Dim, Metric> collector_;
    alignas(cache_line) std::array<double, most_together * packet_lanes> distances_; ///< by rank, then lane
    std::array<std::uint32_t, most_together * packet_lanes> nearest_;
    exact_ranking<packet_selection::most_points> ranking_;
    std::array<std::uint32_t, packet_selection::most_points + lanes> slots_;
};

} // namespace starling::knn::detail
