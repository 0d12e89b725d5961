#pragma once

#include <knn/detail/checked_points.hpp>
#include <knn/detail/collector.hpp>
#include <knn/detail/gauge.hpp>
#include <knn/detail/points.hpp>
#include <knn/detail/scan/product_form.hpp>
#include <knn/metrics/euclidean.hpp>
#include <starling/support/progress_count.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <deque>
#include <vector>

namespace starling::knn::detail {

/// Compares every query with every point. A tile of a few queries by a few blocks is scored in registers, as in a
/// matrix product, and a collector sees only the blocks that may hold something for it.
template <real Scalar, int Dim, metric Metric>
class scan_engine {
public:
    using gauge_type = gauge<Scalar, Dim, Metric>;

    explicit scan_engine(const checked_points<Scalar, Dim, Metric>& checked) : metric_(checked.metric()) {
        const point_view<Scalar>& points = checked.view();
        const store_draft<Scalar> draft(round_up(points.size, strip), points.dimension);
        for_each_piece(points.size, 4096, checked.threads(), [&](piece p) {
            for (std::size_t i = p.begin; i < p.end; ++i) draft.put(i, points, i);
        });
        draft.leave_empty(points.size, draft.rows.size());
        store_ = {points.size, points.dimension, draft.coordinates.frozen(), draft.rows.frozen(),
                  bounds(points.dimension)};
        std::vector<double> mean(points.dimension);
        for_each_block(0, points.size, [&](std::size_t slot, mask chosen) {
            for (std::size_t axis = 0; axis < points.dimension; ++axis) {
                const Scalar* const x = &draft.coordinates[slot * points.dimension + axis * lanes];
                const pack<Scalar> some = choose(chosen, pack<Scalar>::load(x), pack<Scalar>(x[0]));
                store_.box.include(axis, some.lowest());
                store_.box.include(axis, some.highest());
                mean[axis] += double{x[0]} / static_cast<double>(pieces_in(points.size, lanes)); // a sample will do
            }
        });
        checked.finish(store_);
        if constexpr (by_product) product_ = {store_, mean, checked.threads()};
    }

    [[nodiscard]] const point_store<Scalar>& store() const { return store_; }
    [[nodiscard]] const Metric& metric() const { return metric_; }

    template <collector Collector>
    void search(Collector& c) const {
        c.take(0, store_.size);
    }

    template <query_job Job>
    void search(const point_view<Scalar>& queries, const Job& job, int threads, progress_count& progress) const {
        const std::size_t share = round_up(pieces_in(queries.size, static_cast<std::size_t>(threads)), abreast);
        const std::size_t together = std::clamp(share, abreast, 16 * abreast);
        share_pieces(queries.size, together, threads, [&](piece_queue& queue) {
            party<typename Job::collector_type> all(together, store_.dimension);
            for (std::size_t j = 0; j < together; ++j) all.collectors.emplace_back(gauge_type(store_, metric_));
            for (piece p; queue.take(p); progress.add(p.end - p.begin)) {
                std::ranges::fill(all.limits, -infinity<Scalar>);
                for (std::size_t i = p.begin; i < p.end; ++i) enrol(all, i - p.begin, queries, i, job);
                for (std::size_t slot = 0; slot < store_.size; slot += strip) {
                    for (std::size_t j = 0; j < p.end - p.begin; j += abreast) offer(all, j, slot);
                }
                for (std::size_t i = p.begin; i < p.end; ++i) job.finish(all.collectors[i - p.begin], i);
            }
        });
    }

private:
    static constexpr bool by_product = std::same_as<Metric, euclidean>;

    // A tile fills three quarters of the registers.
    static constexpr std::size_t packs = std::max<std::size_t>(1, simd::target.registers * 3 / 4 / pack<Scalar>::parts);
    static constexpr std::size_t abreast = std::min<std::size_t>(packs, 6);
    static constexpr std::size_t blocks = packs / abreast;
    static constexpr std::size_t strip = blocks * lanes;

    /// The queries that pass over the points together.
    template <collector Collector>
    struct party {
        std::deque<Collector> collectors;
        std::vector<Scalar> queries;
        std::vector<Scalar> factors; ///< for each tile and axis, one for each of its queries
        std::vector<typename product_form<Scalar>::conversion> to_score;
        std::vector<Scalar> limits;

        party(std::size_t size, std::size_t dimension)
            : queries(size * dimension), factors(size * dimension), to_score(size), limits(size) {}
    };

    template <query_job Job>
    void enrol(party<typename Job::collector_type>& all, std::size_t j, const point_view<Scalar>& queries,
               std::size_t i, const Job& job) const {
        const std::size_t dimension = store_.dimension;
        Scalar* const query = &all.queries[j * dimension];
        Scalar* const factors = &all.factors[j / abreast * abreast * dimension + j % abreast];
        for (std::size_t axis = 0; axis < dimension; ++axis) factors[axis * abreast] = query[axis] = queries(i, axis);
        job.start(all.collectors[j], i, query);
        if constexpr (by_product) all.to_score[j] = product_.prepare(query, factors, abreast);
        if (all.to_score[j].trusted) {
            all.limits[j] = all.to_score[j](all.collectors[j].horizon().limit);
        } else {
            search(all.collectors[j]);
            for (std::size_t axis = 0; axis < dimension; ++axis) factors[axis * abreast] = 0;
        }
    }

    /// Shows the strip at `slot` to the queries from `first`, as far as their limits ask for it.
    template <collector Collector>
    void offer(party<Collector>& all, std::size_t first, std::size_t slot) const {
        unsigned hits = screen(&all.factors[first * store_.dimension], &all.limits[first], slot);
        for (; hits != 0; hits &= hits - 1) {
            const auto hit = static_cast<std::size_t>(std::countr_zero(hits));
            const std::size_t j = first + hit / blocks;
            const std::size_t block = slot + hit % blocks * lanes;
            if (block >= store_.size || all.limits[j] == -infinity<Scalar>) continue;
            all.collectors[j].take(block, std::min(lanes, store_.size - block));
            all.limits[j] = all.to_score[j](all.collectors[j].horizon().limit);
        }
    }

    /// A bit for each query and block of a tile, set if some score is within the query's limit.
    [[gnu::noinline]] unsigned screen(const Scalar* factors, const Scalar* limits, std::size_t slot) const {
        const std::size_t dimension = Dim == Eigen::Dynamic ? store_.dimension : std::size_t(Dim);
        const Scalar* const points = &store_.coordinates[slot * dimension];
        std::array<pack<Scalar>, abreast * blocks> scores; // NOLINT(cppcoreguidelines-pro-type-member-init)
        each_of_tile([&](std::size_t i) {
            scores[i] = by_product ? product_.norms(slot + i % blocks * lanes) : pack<Scalar>(0);
        });
        for (std::size_t axis = 0; axis < dimension; ++axis) {
            each_of_tile([&](std::size_t i) {
                const auto x = pack<Scalar>::load(points + (i % blocks * dimension + axis) * lanes);
                const pack<Scalar> q(factors[axis * abreast + i / blocks]);
                scores[i] =
                    by_product ? scores[i] + x * q : metric_.add(scores[i], x, q, static_cast<Eigen::Index>(axis));
            });
        }
        mask any = 0;
        each_of_tile([&](std::size_t i) { any |= scores[i] <= pack<Scalar>(limits[i / blocks]); });
        if (any == 0) return 0;
        unsigned hits = 0;
        each_of_tile(
            [&](std::size_t i) { hits |= ((scores[i] <= pack<Scalar>(limits[i / blocks])) != 0 ? 1U : 0U) << i; });
        return hits;
    }

    template <std::invocable<std::size_t> Step>
    STARLING_INLINE static void each_of_tile(const Step& step) {
        STARLING_UNROLL
        for (std::size_t i = 0; i < abreast * blocks; ++i) step(i);
    }

    point_store<Scalar> store_;
    Metric metric_;
    product_form<Scalar> product_;
};

} // namespace starling::knn::detail
