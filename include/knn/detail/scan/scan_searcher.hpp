#pragma once

#include <knn/detail/query/checked_points.hpp>
#include <knn/detail/query/chord_metric.hpp>
#include <knn/detail/query/distance_kernel.hpp>
#include <knn/detail/query/point_store.hpp>
#include <knn/detail/query/searcher.hpp>
#include <knn/detail/scan/product_form.hpp>
#include <knn/detail/scan/store_in_row_order.hpp>
#include <starling/support/progress_count.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace starling::knn::detail {

/// Brute force: compares every query with every point. A *tile* of a few queries by a few blocks is scored in
/// registers, as in a matrix product, and a collector is given only the blocks with a score within its bound.
template <real Scalar, int Dim, metric Metric>
class scan_searcher {
public:
    using scalar = Scalar;
    using kernel_type = distance_kernel<Scalar, Dim, Metric>;

    explicit scan_searcher(const checked_points<Scalar, Metric>& checked)
        : store_(store_in_row_order(checked.view(), tile_slots, checked.context())), metric_(checked.metric()) {
        checked.finish(store_);
        if constexpr (by_product) product_ = {store_, checked.context()};
    }

    [[nodiscard]] const point_store<Scalar>& store() const { return store_; }
    [[nodiscard]] const Metric& metric() const { return metric_; }
    [[nodiscard]] std::span<const double> periods() const { return periods_of(metric_); }

    template <collector Collector>
    void search(Collector& c) const {
        if (store_.size > 0) c.collect(0, store_.size);
    }

    template <result_writer Writer>
    void search(const query_batch<Scalar>& queries, const Writer& writer, const call_context& context,
                progress_count& progress) const {
        if (store_.size == 0) return;
        const std::size_t share = round_up(pieces_in(queries.points.size, context.threads()), tile_queries);
        const std::size_t group_size = std::clamp(share, tile_queries, 16 * tile_queries);
        context.share_pieces(queries.points.size, group_size, [&](piece_queue& queue) {
            query_group<typename Writer::template collector_type<kernel_type>> group(group_size, {store_, metric_});
            for (piece p; queue.take(p); progress.add(p.end - p.begin)) {
                std::ranges::fill(group.limits, -infinity<Scalar>);
                for (std::size_t i = p.begin; i < p.end; ++i) {
                    context.throw_if_stopped();
                    if (queries.row(i) != no_row) add_query(group, i - p.begin, queries, i, writer);
                }
                for (std::size_t slot = 0; slot < store_.size; slot += tile_slots) {
                    context.throw_if_stopped();
                    for (std::size_t j = 0; j < p.end - p.begin; j += tile_queries) scan_tile(group, j, slot);
                }
                for (std::size_t i = p.begin; i < p.end; ++i) {
                    if (queries.row(i) != no_row) writer.finish(*group.collectors[i - p.begin], queries.row(i));
                }
            }
        });
    }

private:
    static constexpr bool by_product = totals_squares<Metric>;

    // A tile fills three quarters of the registers.
    static constexpr std::size_t packs = std::max<std::size_t>(1, simd::target.registers * 3 / 4 / pack<Scalar>::parts);
    static constexpr std::size_t tile_queries = std::min<std::size_t>(packs, 6);
    static constexpr std::size_t tile_blocks = packs / tile_queries;
    static constexpr std::size_t tile_slots = tile_blocks * lanes;

    /// The queries that pass over the points together.
    template <collector Collector>
    struct query_group {
        std::vector<std::unique_ptr<Collector>> collectors;
        std::vector<Scalar> queries;
        std::vector<Scalar> factors; ///< for each tile and axis, one for each of its queries
        std::vector<typename product_form<Scalar>::conversion> to_score;
        std::vector<Scalar> limits; ///< on the scores

        query_group(std::size_t size, const kernel_type& kernel)
            : collectors(size), queries(size * kernel.dimension()), factors(queries.size()), to_score(size),
              limits(size) {
            for (auto& c : collectors) c = std::make_unique<Collector>(kernel);
        }
    };

    /// Makes query i the group's j-th. One whose scores could overflow is searched at once, by its keys.
    template <collector Collector, result_writer Writer>
    void add_query(query_group<Collector>& group, std::size_t j, const query_batch<Scalar>& queries, std::size_t i,
                   const Writer& writer) const {
        const std::size_t dimension = store_.dimension;
        Scalar* const query = &group.queries[j * dimension];
        Scalar* const factors = &group.factors[j / tile_queries * tile_queries * dimension + j % tile_queries];
        for (std::size_t axis = 0; axis < dimension; ++axis)
            factors[axis * tile_queries] = query[axis] = queries.points(i, axis);
        writer.start(*group.collectors[j], queries.row(i), query);
        if constexpr (by_product) group.to_score[j] = product_.prepare(query, factors, tile_queries);
        if (group.to_score[j].finite) {
            group.limits[j] = group.to_score[j](group.collectors[j]->bound().max_key);
        } else {
            search(*group.collectors[j]);
            for (std::size_t axis = 0; axis < dimension; ++axis) factors[axis * tile_queries] = 0;
        }
    }

    /// Scores the tile of the queries from `first` and the slots from `slot`, and collects the blocks that pass.
    template <collector Collector>
    void scan_tile(query_group<Collector>& group, std::size_t first, std::size_t slot) const {
        unsigned passed = score_tile(&group.factors[first * store_.dimension], &group.limits[first], slot);
        for (; passed != 0; passed &= passed - 1) {
            const auto bit = static_cast<std::size_t>(std::countr_zero(passed));
            const std::size_t j = first + bit / tile_blocks;
            const std::size_t block = slot + bit % tile_blocks * lanes;
            if (block >= store_.size || group.limits[j] == -infinity<Scalar>) continue;
            group.collectors[j]->collect(block, std::min(lanes, store_.size - block));
            group.limits[j] = group.to_score[j](group.collectors[j]->bound().max_key);
        }
    }

    /// A bit for each query and block of a tile, set if some score is within the query's limit.
    [[gnu::noinline]] unsigned score_tile(const Scalar* factors, const Scalar* limits, std::size_t slot) const {
        const std::size_t dimension = Dim == Eigen::Dynamic ? store_.dimension : std::size_t(Dim);
        const Scalar* const points = &store_.coordinates[slot * dimension];
        std::array<pack<Scalar>, tile_queries * tile_blocks> scores; // NOLINT(cppcoreguidelines-pro-type-member-init)
        each_of_tile([&](std::size_t i) {
            scores[i] = by_product ? product_.norms(slot + i % tile_blocks * lanes) : pack<Scalar>(0);
        });
        for (std::size_t axis = 0; axis < dimension; ++axis) {
            each_of_tile([&](std::size_t i) {
                const auto x = pack<Scalar>::load(points + (i % tile_blocks * dimension + axis) * lanes);
                const pack<Scalar> q(factors[axis * tile_queries + i / tile_blocks]);
                scores[i] =
                    by_product ? scores[i] + x * q : metric_.add(scores[i], x, q, static_cast<Eigen::Index>(axis));
            });
        }
        mask any = 0;
        each_of_tile([&](std::size_t i) { any |= scores[i] <= pack<Scalar>(limits[i / tile_blocks]); });
        if (any == 0) return 0;
        unsigned passed = 0;
        each_of_tile([&](std::size_t i) {
            passed |= ((scores[i] <= pack<Scalar>(limits[i / tile_blocks])) != 0 ? 1U : 0U) << i;
        });
        return passed;
    }

    template <std::invocable<std::size_t> Step>
    STARLING_INLINE static void each_of_tile(const Step& step) {
        STARLING_UNROLL
        for (std::size_t i = 0; i < tile_queries * tile_blocks; ++i) step(i);
    }

    point_store<Scalar> store_;
    Metric metric_;
    product_form<Scalar> product_;
};

} // namespace starling::knn::detail
