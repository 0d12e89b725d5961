#pragma once

#include <knn/detail/checked_points.hpp>
#include <knn/detail/collector.hpp>
#include <knn/detail/gauge.hpp>
#include <knn/detail/points.hpp>
#include <knn/detail/tree/build.hpp>
#include <knn/detail/tree/layout.hpp>
#include <knn/detail/tree/walk.hpp>
#include <starling/support/progress_count.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace starling::knn::detail {

inline std::size_t bucket_size_for(int setting, std::size_t dimension) {
    if (setting > 0) return static_cast<std::size_t>(setting);
    return dimension <= 4 ? 144 : 192;
}

/// Searches a tree. A batch is answered in the order of its queries' home leaves, so that each query finds in the cache
/// what the one before it used.
template <real Scalar, int Dim, metric Metric>
class tree_engine {
public:
    using gauge_type = gauge<Scalar, Dim, Metric>;

    tree_engine(tree_layout<Scalar> tree, Metric metric) : tree_(std::move(tree)), metric_(std::move(metric)) {}

    /// Builds the tree. A bucket size of 0 is chosen by the dimension.
    template <splitting<Scalar> Rule>
    tree_engine(const checked_points<Scalar, Dim, Metric>& checked, int bucket_size, const Rule& rule)
        : metric_(checked.metric()) {
        require_between(checked.call(), "bucket_size", bucket_size, 0, 65'536);
        tree_ =
            build_tree(checked.view(), bucket_size_for(bucket_size, checked.view().dimension), rule, checked.threads());
        checked.finish(tree_.store);
    }

    [[nodiscard]] const tree_layout<Scalar>& layout() const { return tree_; }
    [[nodiscard]] const point_store<Scalar>& store() const { return tree_.store; }
    [[nodiscard]] const Metric& metric() const { return metric_; }

    template <collector Collector>
    void search(Collector& c) const {
        if (store().size == 0) return;
        const walker<gauge_type> walk(tree_);
        const branch home = walk.home(c.gauge());
        prefetch_leaf(walk.first(home), walk.count(home));
        walk.search(c, home);
    }

    template <query_job Job>
    void search(const point_view<Scalar>& queries, const Job& job, int threads, progress_count& progress) const {
        if (store().size == 0) return answer_from_nothing(queries, job);
        constexpr std::size_t most_sorted = std::size_t{1} << 24U;
        for (std::size_t begin = 0; begin < queries.size; begin += most_sorted) {
            const piece batch{begin, std::min(queries.size, begin + most_sorted)};
            const shared_array<errand> errands = plan(queries, batch, threads);
            const std::size_t share = errands.size() / (16 * static_cast<std::size_t>(threads));
            share_pieces(errands.size(), std::clamp<std::size_t>(share, 32, 1024), threads, [&](piece_queue& queue) {
                typename Job::collector_type c(gauge_type(store(), metric_));
                for (piece p; queue.take(p); progress.add(p.end - p.begin)) {
                    answer(c, queries, job, begin, errands.span().subspan(p.begin, p.end - p.begin));
                }
            });
        }
    }

private:
    struct errand {
        std::uint32_t query = 0; ///< counted from the start of its batch
        std::uint32_t slot = 0;  ///< the first of its home
        branch home;
    };

    using coordinates = scratch<Scalar, 256>;

    [[nodiscard]] std::size_t dimension() const { return Dim == Eigen::Dynamic ? store().dimension : std::size_t(Dim); }

    void copy_query(const point_view<Scalar>& queries, std::size_t i, Scalar* to) const {
        for (std::size_t axis = 0; axis < dimension(); ++axis) to[axis] = queries(i, axis);
    }

    void prefetch_leaf(std::size_t first, std::size_t count) const {
        count = std::min<std::size_t>(count, 128);
        const std::size_t block = first / lanes * lanes;
        const std::size_t numbers = (round_up(first + count, lanes) - block) * dimension();
        prefetch(&store().coordinates[block * dimension()], std::min<std::size_t>(numbers, 512));
        prefetch(&store().rows[first], count);
    }

    /// Finds the homes of a few queries a level at a time, since each step of one descent waits for the step before.
    void find_homes(const point_view<Scalar>& queries, std::size_t begin, piece p, errand* errands) const {
        constexpr std::size_t abreast = 16;
        const walker<gauge_type> walk(tree_);
        gauge_type g(store(), metric_);
        coordinates copies;
        copies.reserve(abreast * dimension());
        for (std::size_t i = p.begin; i < p.end; i += abreast) {
            const std::size_t size = std::min(abreast, p.end - i);
            for (std::size_t j = 0; j < size; ++j) {
                copy_query(queries, begin + i + j, &copies[j * dimension()]);
                errands[i + j] = {static_cast<std::uint32_t>(i + j), static_cast<std::uint32_t>(tree_.root()), {}};
            }
            for (mask going = simd::first_lanes(size), arrived = 0; going != 0; going &= ~arrived) {
                for (mask rest = going; rest != 0; rest &= rest - 1) {
                    const auto j = static_cast<unsigned>(std::countr_zero(rest));
                    errand& e = errands[i + j];
                    g.aim(&copies[j * dimension()]);
                    e.home = walk.nearest_child(g, e.slot);
                    e.slot = walk.first(e.home); // until it is a leaf's, the number of the next node
                    arrived |= (walk.is_leaf(e.home) ? 1U : 0U) << j;
                }
            }
        }
    }

    /// The queries of a batch, counting-sorted by where their homes lie.
    [[nodiscard]] shared_array<errand> plan(const point_view<Scalar>& queries, piece batch, int threads) const {
        const std::size_t size = batch.end - batch.begin;
        const shared_array<errand> errands(size);
        for_each_piece(size, 2048, threads, [&](piece p) { find_homes(queries, batch.begin, p, errands.data()); });

        const std::size_t slots = store().rows.size();
        unsigned shift = 5;
        while (slots >> shift > std::min<std::size_t>(size, 65'536)) ++shift;
        const auto bin = [&](const errand& e) { return std::size_t{e.slot} >> shift; };
        std::vector<std::uint32_t> places((slots >> shift) + 2);
        for (const errand& e : errands.span()) ++places[bin(e) + 1];
        std::partial_sum(places.begin(), places.end(), places.begin());
        const shared_array<errand> sorted(size);
        for (const errand& e : errands.span()) sorted[places[bin(e)]++] = e;
        return sorted;
    }

    template <query_job Job>
    void answer(typename Job::collector_type& c, const point_view<Scalar>& queries, const Job& job, std::size_t begin,
                std::span<const errand> errands) const {
        constexpr std::size_t ahead = 4;
        const walker<gauge_type> walk(tree_);
        coordinates query;
        query.reserve(dimension());
        for (std::size_t i = 0; i < errands.size(); ++i) {
            if (i + ahead < errands.size()) {
                const errand& soon = errands[i + ahead];
                for (std::size_t axis = 0; axis < dimension(); ++axis) prefetch(&queries(begin + soon.query, axis), 1);
                job.prefetch(begin + soon.query);
                if (soon.slot != errands[i + ahead - 1].slot) prefetch_leaf(soon.slot, walk.count(soon.home));
            }
            const std::size_t number = begin + errands[i].query;
            copy_query(queries, number, query.data());
            job.start(c, number, query.data());
            walk.search(c, errands[i].home);
            job.finish(c, number);
        }
    }

    template <query_job Job>
    void answer_from_nothing(const point_view<Scalar>& queries, const Job& job) const {
        typename Job::collector_type c(gauge_type(store(), metric_));
        for (std::size_t i = 0; i < queries.size; ++i) {
            job.start(c, i, nullptr);
            job.finish(c, i);
        }
    }

    tree_layout<Scalar> tree_;
    Metric metric_;
};

} // namespace starling::knn::detail
