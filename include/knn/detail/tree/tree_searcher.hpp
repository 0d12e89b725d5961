#pragma once

#include <knn/detail/packet/search.hpp>
#include <knn/detail/query/call_context.hpp>
#include <knn/detail/query/checked_metric.hpp>
#include <knn/detail/query/checked_points.hpp>
#include <knn/detail/query/distance_kernel.hpp>
#include <knn/detail/query/point_store.hpp>
#include <knn/detail/query/searcher.hpp>
#include <knn/detail/tree/build.hpp>
#include <knn/detail/tree/layout.hpp>
#include <knn/detail/tree/query_list.hpp>
#include <knn/detail/tree/query_order.hpp>
#include <knn/detail/tree/split_rule.hpp>
#include <knn/detail/tree/traversal.hpp>
#include <starling/support/progress_count.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>

namespace starling::knn::detail {

/// Searches a kd-tree. A batch is answered in groups of queries that lie close together: as packets where that pays,
/// and otherwise one by one.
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
        const tree_traversal<Scalar> tree(tree_);
        tree.search(c);
    }

    template <result_writer Writer>
    void search(const query_batch<Scalar>& queries, const Writer& writer, const call_context& context,
                progress_count& progress) const {
        if (store().size == 0) return;
        const grouped_queries<Scalar> grouped = group_queries(tree_, queries, context);
        // The slots between a tree's leaves are in no group.
        std::size_t in_no_group = queries.points.size;
        for (const point_range group : grouped.groups) in_no_group -= group.size;
        progress.add(in_no_group);
        const std::size_t share = std::clamp<std::size_t>(grouped.groups.size() / (32 * context.threads()), 1, 8);
        context.share_pieces(grouped.groups.size(), share, [&](piece_queue& queue) {
            typename Writer::template collector_type<kernel_type> c(kernel_type(store(), metric_));
            query_list<Scalar> singles(tree_, grouped.queries);
            std::unique_ptr<packet_search<Scalar, Dim, Metric>> packets;
            if constexpr (has_packets<Writer>) {
                if (suits_packets(queries, writer))
                    packets = std::make_unique<packet_search<Scalar, Dim, Metric>>(tree_, metric_, grouped.queries);
            }
            for (piece p; queue.take(p);) {
                std::size_t done = 0;
                for (const point_range group : std::span(grouped.groups).subspan(p.begin, p.end - p.begin)) {
                    context.throw_if_stopped();
                    done += group.size;
                    if constexpr (has_packets<Writer>) {
                        if (packets) packets->answer(group, writer, c, singles, context);
                    }
                    if (!packets) singles.add(group);
                }
                singles.answer(c, writer, context);
                progress.add(done);
            }
        });
    }

protected:
    tree_layout<Scalar>& mutable_layout() { return tree_; }
    Metric& mutable_metric() { return metric_; }

private:
    template <result_writer Writer>
    static constexpr bool has_packets =
        neighbors_writer<Writer> && Dim <= int{max_packet_dimension} && !std::same_as<Metric, minkowski>;

    template <neighbors_writer Writer>
    static bool suits_packets(const query_batch<Scalar>& queries, const Writer& writer) {
        return queries.points.dimension <= max_packet_dimension && queries.points.size >= 2 * packet_lanes &&
               writer.wanted() > 0 &&
               (writer.wanted() < packet_selection::most_ranks || writer.radius_of(0) < infinity<Scalar>);
    }

    tree_layout<Scalar> tree_;
    Metric metric_;
};

} // namespace starling::knn::detail
