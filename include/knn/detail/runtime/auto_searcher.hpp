#pragma once

#include <knn/detail/query/checked_points.hpp>
#include <knn/detail/query/nearest_collector.hpp>
#include <knn/detail/scan/scan_searcher.hpp>
#include <knn/detail/tree/sample.hpp>
#include <knn/detail/tree/tree_searcher.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace starling::knn::detail {

/// A nearest_collector that counts the points it is given.
template <key_kernel Kernel>
struct visit_counter : nearest_collector<Kernel> {
    using nearest_collector<Kernel>::nearest_collector;
    std::size_t visited = 0;

    void collect(std::size_t first, std::size_t count) {
        visited += count;
        nearest_collector<Kernel>::collect(first, count);
    }
};

/// Whether a tree is quicker than a scan of its points, judged by the share of them that it visits to find 10
/// neighbours for a sample of 16.
template <real Scalar, int Dim, metric Metric>
bool is_quicker_than_scan(const tree_searcher<Scalar, Dim, Metric>& tree,
                          const checked_points<Scalar, Metric>& checked) {
    constexpr std::size_t trials = 16;
    const point_view<Scalar>& points = checked.view();
    if (points.size == 0) return true;
    visit_counter<distance_kernel<Scalar, Dim, Metric>> c({tree.store(), tree.metric()});
    std::vector<Scalar> query(points.dimension);
    for (std::size_t trial = 0; trial < trials; ++trial) {
        checked.context().throw_if_stopped();
        for (std::size_t axis = 0; axis < query.size(); ++axis)
            query[axis] = points(sample_row(trial, points.size), axis);
        c.start(query.data(), std::min<std::size_t>(10, points.size));
        tree.search(c);
        if (c.bound().needs_exact) return true; // a scan would compute every distance exactly
    }
    // A scan takes about this share of the time that a tree spends on each point it visits.
    const double scan_cost = totals_squares<Metric> ? 0.15 : 0.3;
    return static_cast<double>(c.visited) / static_cast<double>(trials * points.size) < scan_cost;
}

/// A tree or a scan, whichever is quicker on the points.
template <real Scalar, int Dim, metric Metric>
class auto_searcher {
public:
    using scalar = Scalar;
    using kernel_type = distance_kernel<Scalar, Dim, Metric>;

    explicit auto_searcher(const checked_points<Scalar, Metric>& checked)
        : tree_(std::in_place, checked, 0, split_policies<Scalar>{}) {
        if (is_quicker_than_scan(*tree_, checked)) return;
        tree_.reset();
        scan_.emplace(checked);
    }

    [[nodiscard]] bool is_tree() const { return tree_.has_value(); }

    // NOLINTBEGIN(bugprone-unchecked-optional-access): exactly one of the two is there
    [[nodiscard]] const point_store<Scalar>& store() const { return tree_ ? tree_->store() : scan_->store(); }
    [[nodiscard]] const Metric& metric() const { return tree_ ? tree_->metric() : scan_->metric(); }
    [[nodiscard]] std::span<const double> periods() const { return periods_of(metric()); }

    template <class... Arguments>
    void search(Arguments&... arguments) const {
        tree_ ? tree_->search(arguments...) : scan_->search(arguments...);
    }
    // NOLINTEND(bugprone-unchecked-optional-access)

private:
    std::optional<tree_searcher<Scalar, Dim, Metric>> tree_;
    std::optional<scan_searcher<Scalar, Dim, Metric>> scan_;
};

} // namespace starling::knn::detail
