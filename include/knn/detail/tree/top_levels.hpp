#pragma once

#include <knn/detail/query/call_context.hpp>
#include <knn/detail/query/point_store.hpp>
#include <knn/detail/tree/sample.hpp>
#include <knn/detail/tree/split_buffer.hpp>
#include <knn/detail/tree/split_rule.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace starling::knn::detail {

inline constexpr std::size_t max_top_levels = 10;

/// The top levels of a tree, chosen from a sample. They cut space into *regions* whose points fit a core's cache, so
/// that all the points cross main memory once instead of once for each level.
template <real Scalar>
class top_levels {
public:
    top_levels(const point_view<Scalar>& points, std::size_t bucket_size, split_rule<Scalar> rule) {
        const std::size_t fitting = 300'000 / (points.dimension * sizeof(Scalar) + 4);
        const std::size_t wanted = std::max({fitting, std::size_t{2048}, 8 * bucket_size});
        while (levels_ < max_top_levels && points.size >> levels_ > wanted) ++levels_;
        planes_ = std::vector<plane<Scalar>>(count());
        if (levels_ == 0) return;

        const std::size_t size = 64 * count();
        const store_builder<Scalar> sample(size, points.dimension);
        for (std::size_t i = 0; i < size; ++i) sample.put(i, points, sample_row(i, points.size));
        split_buffer<Scalar> buffer(points.dimension);
        choose(buffer, buffer.load(sample, 0, size), 1, rule);
    }

    [[nodiscard]] std::size_t count() const { return std::size_t{1} << levels_; }

    /// Writes the region of each point of a piece.
    void locate(const point_view<Scalar>& points, piece p, std::uint16_t* region_of) const {
        // Several descents go on at once, since each step has to wait for the one before.
        constexpr std::size_t interleaved = 8;
        for (std::size_t i = p.begin; i < p.end; i += interleaved) {
            std::array<const Scalar*, interleaved> rows{};
            std::array<std::size_t, interleaved> at{};
            STARLING_UNROLL
            for (std::size_t j = 0; j < interleaved; ++j) {
                rows[j] = points.row(std::min(i + j, p.end - 1));
                at[j] = 1;
            }
            for (std::size_t level = 0; level < levels_; ++level) {
                STARLING_UNROLL
                for (std::size_t j = 0; j < interleaved; ++j) {
                    const plane<Scalar>& cut = planes_[at[j]];
                    const Scalar x = rows[j][static_cast<std::ptrdiff_t>(cut.axis) * points.axis_step];
                    at[j] = 2 * at[j] + (x > cut.value ? 1 : 0);
                }
            }
            STARLING_UNROLL
            for (std::size_t j = 0; j < interleaved; ++j) {
                region_of[std::min(i + j, p.end - 1)] = static_cast<std::uint16_t>(at[j] - count());
            }
        }
    }

private:
    // NOLINTNEXTLINE(misc-no-recursion): no deeper than max_top_levels
    void choose(split_buffer<Scalar>& buffer, point_range r, std::size_t at, split_rule<Scalar> rule) {
        if (at >= count()) return;
        const cell<Scalar> c = buffer.cell_of(r);
        if (is_one_point(c)) return;
        planes_[at] = rule(c);
        const split_sides h = buffer.split(r, planes_[at].axis, planes_[at].value);
        choose(buffer, h.smaller, 2 * at + (h.smaller_is_lower ? 0 : 1), rule);
        choose(buffer, h.larger, 2 * at + (h.smaller_is_lower ? 1 : 0), rule);
    }

    std::size_t levels_ = 0;
    std::vector<plane<Scalar>> planes_; ///< the sides of plane i are 2i and 2i + 1, from 1
};

/// Points sorted by region, and within one by row. Each region starts a block.
template <real Scalar>
struct sorted_points {
    store_builder<Scalar> store;
    std::vector<point_range> regions;
};

/// A parallel counting sort.
template <real Scalar>
sorted_points<Scalar> sort_by_region(const point_view<Scalar>& points, const top_levels<Scalar>& top,
                                     const call_context& context) {
    const std::size_t count = top.count();
    const std::size_t piece_size = std::max<std::size_t>(16'384, pieces_in(points.size, 8 * context.threads()));
    const std::size_t pieces = pieces_in(points.size, piece_size);
    const shared_array<std::uint16_t> region_of(points.size);
    // For each piece and region: a count, and then its next slot. The pieces share no cache line.
    const std::size_t stride = count + cache_line / sizeof(std::size_t);
    std::vector<std::size_t> places(pieces * stride);
    context.for_each_piece(points.size, piece_size, [&](piece p) {
        top.locate(points, p, region_of.data());
        std::size_t* const counts = &places[p.number * stride];
        for (const std::uint16_t region : region_of.span().subspan(p.begin, p.end - p.begin)) ++counts[region];
    });

    std::vector<point_range> ranges(count);
    std::size_t slots = 0;
    for (std::size_t r = 0; r < count; ++r) {
        ranges[r].begin = slots;
        for (std::size_t at = r; at < places.size(); at += stride) slots += std::exchange(places[at], slots);
        ranges[r].size = slots - ranges[r].begin;
        slots = round_up(slots, lanes);
    }

    const store_builder<Scalar> store(slots, points.dimension);
    context.for_each_piece(points.size, piece_size, [&](piece p) {
        std::size_t* const next = &places[p.number * stride];
        const point_view<Scalar> from = points;
        // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the stores below cannot alias a copy
        const store_builder<Scalar> to = store;
        const std::uint16_t* const regions = region_of.data();
        for (std::size_t i = p.begin; i < p.end; ++i) to.put(next[regions[i]]++, from, i);
    });
    for (const point_range r : ranges) store.leave_empty(r.begin + r.size, round_up(r.begin + r.size, lanes));
    return {store, std::move(ranges)};
}

} // namespace starling::knn::detail
