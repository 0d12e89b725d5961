#pragma once

#include <knn/detail/query/call_context.hpp>
#include <knn/detail/query/checked_metric.hpp>
#include <knn/detail/query/checked_points.hpp>
#include <knn/detail/query/distance_kernel.hpp>
#include <knn/detail/query/point_store.hpp>
#include <knn/detail/query/searcher.hpp>
#include <knn/detail/tree/build.hpp>
#include <knn/detail/tree/layout.hpp>
#include <knn/detail/tree/query_order.hpp>
#include <knn/detail/tree/split_rule.hpp>
#include <knn/detail/tree/traversal.hpp>
#include <starling/support/progress_count.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>

namespace starling::knn::detail {

/// Searches a kd-tree. A batch is answered in the order of its queries' start leaves, with prefetching.
template <real Scalar, int Dim, metric Metric>
class tree_searcher {
public:
    using scalar = Scalar;
    using kernel_type = distance_kernel<Scalar, Dim, Metric>;

    /// `metric` is adapted to the tree's points already.
    tree_searcher(tree_layout<Scalar>&& tree, Metric metric) : tree_(std::move(tree)), metric_(std::move(metric)) {}

    /// Builds the tree. A bucket size of 0 is chosen by the dimension.
    tree_searcher(const checked_points<Scalar, Metric>& checked, int bucket_size, split_rule<Scalar> rule)
        : tree_(build_tree(checked.view(), bucket_size, rule, checked.context())), metric_(checked.metric()) {
        checked.finish(tree_.store);
    }

    [[nodiscard]] const tree_layout<Scalar>& layout() const { return tree_; }
    [[nodiscard]] const point_store<Scalar>& store() const { return tree_.store; }
    [[nodiscard]] const Metric& metric() const { return metric_; }
    [[nodiscard]] std::span<const double> periods() const { return periods_of(metric_); }

    template <collector Collector>
    void search(Collector& c) const {
        if (store().size == 0) return;
        const tree_traversal<kernel_type> tree(tree_);
        const child_ref start = tree.start_leaf(c.kernel());
        prefetch_leaf(tree.first(start), tree.count(start));
        tree.search(c, start);
    }

    template <result_writer Writer>
    void search(const point_view<Scalar>& queries, const Writer& writer, const call_context& context,
                progress_count& progress) const {
        if (store().size == 0) return;
        constexpr std::size_t most_sorted = std::size_t{1} << 24U;
        const kernel_type kernel(store(), metric_);
        for (std::size_t first = 0; first < queries.size; first += most_sorted) {
            const piece part{first, std::min(queries.size, first + most_sorted)};
            const shared_array<sorted_query> sorted = sort_queries(tree_, kernel, queries, part, context);
            const std::size_t share = std::clamp<std::size_t>(sorted.size() / (16 * context.threads()), 32, 1024);
            context.share_pieces(sorted.size(), share, [&](piece_queue& queue) {
                typename Writer::template collector_type<kernel_type> c(kernel);
                for (piece p; queue.take(p); progress.add(p.end - p.begin))
                    answer(c, queries, first, {sorted.data() + p.begin, p.end - p.begin}, writer, context);
            });
        }
    }

private:
    [[nodiscard]] std::size_t dimension() const { return Dim == Eigen::Dynamic ? store().dimension : std::size_t(Dim); }

    void prefetch_leaf(std::size_t first, std::size_t count) const {
        count = std::min<std::size_t>(count, 128);
        const std::size_t block = first / lanes * lanes;
        const std::size_t numbers = (round_up(first + count, lanes) - block) * dimension();
        prefetch(&store().coordinates[block * dimension()], std::min<std::size_t>(numbers, 512));
        prefetch(&store().rows[first], count);
    }

    /// Answers some sorted queries, whose numbers count from `first`.
    template <collector Collector, result_writer Writer>
    void answer(Collector& c, const point_view<Scalar> queries, std::size_t first, std::span<const sorted_query> sorted,
                const Writer writer, const call_context& context) const {
        constexpr std::size_t ahead = 4;
        const tree_traversal<kernel_type> tree(tree_);
        scratch<Scalar, 256> query;
        query.reserve(dimension());
        for (std::size_t i = 0; i < sorted.size(); ++i) {
            context.throw_if_stopped();
            if (i + ahead < sorted.size()) {
                const sorted_query& soon = sorted[i + ahead];
                for (std::size_t axis = 0; axis < dimension(); ++axis) prefetch(&queries(first + soon.number, axis), 1);
                writer.prefetch(first + soon.number);
                if (soon.slot != sorted[i + ahead - 1].slot) prefetch_leaf(soon.slot, tree.count(soon.start));
            }
            const std::size_t number = first + sorted[i].number;
            for (std::size_t axis = 0; axis < dimension(); ++axis) query[axis] = queries(number, axis);
            writer.start(c, number, query.data());
            tree.search(c, sorted[i].start);
            writer.finish(c, number);
        }
    }

    tree_layout<Scalar> tree_;
    Metric metric_;
};

} // namespace starling::knn::detail
