#pragma once

#include <knn/detail/points.hpp>
#include <knn/detail/sample.hpp>
#include <knn/detail/tree/split_rule.hpp>
#include <knn/detail/tree/workbench.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace starling::knn::detail {

/// The top levels of a tree, chosen from a sample. They cut space into regions whose points fit a core's cache, so that
/// all the points cross main memory once instead of once for each level.
template <real Scalar>
class regions {
public:
    template <splitting<Scalar> Rule>
    regions(const point_view<Scalar>& points, std::size_t bucket_size, const Rule& rule) {
        const std::size_t fitting = 300'000 / (points.dimension * sizeof(Scalar) + 4);
        const std::size_t wanted = std::max({fitting, std::size_t{2048}, 8 * bucket_size});
        while (levels_ < 10 && points.size >> levels_ > wanted) ++levels_;
        planes_.resize(count());
        if (levels_ == 0) return;

        const std::size_t size = 64 * count();
        const store_draft<Scalar> sample(size, points.dimension);
        for (std::size_t i = 0; i < size; ++i) sample.put(i, points, sample_row(i, points.size));
        workbench<Scalar> bench(points.dimension);
        choose(bench, bench.load(sample, 0, size), 1, rule);
    }

    [[nodiscard]] std::size_t count() const { return std::size_t{1} << levels_; }

    /// Writes the region of each point of a piece.
    void locate(const point_view<Scalar>& points, piece p, std::uint16_t* region_of) const {
        // Several descents go on at once, since each step has to wait for the one before.
        constexpr std::size_t abreast = 8;
        for (std::size_t i = p.begin; i < p.end; i += abreast) {
            std::array<const Scalar*, abreast> rows{};
            std::array<std::size_t, abreast> at{};
            STARLING_UNROLL
            for (std::size_t j = 0; j < abreast; ++j) {
                rows[j] = points.row(std::min(i + j, p.end - 1));
                at[j] = 1;
            }
            for (std::size_t level = 0; level < levels_; ++level) {
                STARLING_UNROLL
                for (std::size_t j = 0; j < abreast; ++j) {
                    const plane<Scalar>& cut = planes_[at[j]];
                    const Scalar x = rows[j][static_cast<std::ptrdiff_t>(cut.axis) * points.axis_step];
                    at[j] = 2 * at[j] + (x > cut.value ? 1 : 0);
                }
            }
            STARLING_UNROLL
            for (std::size_t j = 0; j < abreast; ++j) {
                region_of[std::min(i + j, p.end - 1)] = static_cast<std::uint16_t>(at[j] - count());
            }
        }
    }

private:
    template <splitting<Scalar> Rule>
    void choose(workbench<Scalar>& bench, run r, std::size_t at, const Rule& rule) { // NOLINT(misc-no-recursion)
        if (at >= count()) return;
        const cell<Scalar> c = bench.measure(r);
        if (is_one_point(c)) return;
        planes_[at] = rule(c);
        const halves h = bench.split(r, planes_[at].axis, planes_[at].value);
        choose(bench, h.smaller, 2 * at + (h.smaller_is_lower ? 0 : 1), rule);
        choose(bench, h.larger, 2 * at + (h.smaller_is_lower ? 1 : 0), rule);
    }

    std::size_t levels_ = 0;
    std::vector<plane<Scalar>> planes_; ///< the sides of plane i are 2i and 2i + 1, from 1
};

/// Points sorted by region, and within one by row. Each region starts a block.
template <real Scalar>
struct sorted_points {
    store_draft<Scalar> store;
    std::vector<run> regions;
};

template <real Scalar>
sorted_points<Scalar> sort_by_region(const point_view<Scalar>& points, const regions<Scalar>& top, int threads) {
    const std::size_t count = top.count();
    const std::size_t piece_size =
        std::max<std::size_t>(16'384, pieces_in(points.size, 8 * static_cast<std::size_t>(threads)));
    const std::size_t pieces = pieces_in(points.size, piece_size);
    const shared_array<std::uint16_t> region_of(points.size);
    std::vector<std::vector<std::size_t>> places(pieces); // for each piece and region: a count, and then its next slot
    for_each_piece(points.size, piece_size, threads, [&](piece p) {
        top.locate(points, p, region_of.data());
        places[p.number].resize(count);
        for (std::size_t i = p.begin; i < p.end; ++i) ++places[p.number][region_of[i]];
    });

    std::vector<run> runs(count);
    std::size_t slots = 0;
    for (std::size_t r = 0; r < count; ++r) {
        runs[r].begin = slots;
        for (auto& place : places) slots += std::exchange(place[r], slots);
        runs[r].size = slots - runs[r].begin;
        slots = round_up(slots, lanes);
    }

    const store_draft<Scalar> store(slots, points.dimension);
    for_each_piece(points.size, piece_size, threads, [&](piece p) {
        std::size_t* const next = places[p.number].data();
        const point_view<Scalar> from = points;
        for (std::size_t i = p.begin; i < p.end; ++i) store.put(next[region_of[i]]++, from, i);
    });
    for (const run r : runs) store.leave_empty(r.begin + r.size, round_up(r.begin + r.size, lanes));
    return {store, runs};
}

} // namespace starling::knn::detail
