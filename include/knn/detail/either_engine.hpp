#pragma once

#include <knn/detail/nearest_collector.hpp>
#include <knn/detail/sample.hpp>
#include <knn/detail/scan/engine.hpp>
#include <knn/detail/tree/engine.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <utility>
#include <variant>
#include <vector>

namespace starling::knn::detail {

/// A nearest_collector that counts the points it is shown.
template <measuring Gauge>
struct tallying_collector : nearest_collector<Gauge> {
    using nearest_collector<Gauge>::nearest_collector;
    std::size_t shown = 0;

    void take(std::size_t first, std::size_t count) {
        shown += count;
        nearest_collector<Gauge>::take(first, count);
    }
};

/// The share of its points that a tree looks at to find 10 neighbours, tried on a sample of them.
template <real Scalar, int Dim, metric Metric>
double share_visited(const tree_engine<Scalar, Dim, Metric>& tree, const point_view<Scalar>& points) {
    constexpr std::size_t trials = 16;
    if (points.size == 0) return 0;
    tallying_collector<gauge<Scalar, Dim, Metric>> c({tree.store(), tree.metric()});
    std::vector<Scalar> query(points.dimension);
    for (std::size_t trial = 0; trial < trials; ++trial) {
        for (std::size_t axis = 0; axis < query.size(); ++axis)
            query[axis] = points(sample_row(trial, points.size), axis);
        c.start(query.data(), std::min<std::size_t>(10, points.size));
        tree.search(c);
        if (c.horizon().blurred) return 0; // where keys tell too little, a scan would measure every point exactly
    }
    return static_cast<double>(c.shown) / static_cast<double>(trials * points.size);
}

/// A tree or a scan, chosen at run time.
template <real Scalar, int Dim, metric Metric>
struct either_engine {
    using gauge_type = gauge<Scalar, Dim, Metric>;

    std::variant<tree_engine<Scalar, Dim, Metric>, scan_engine<Scalar, Dim, Metric>> chosen;

    [[nodiscard]] const point_store<Scalar>& store() const {
        return std::visit([](const auto& e) -> const point_store<Scalar>& { return e.store(); }, chosen);
    }

    [[nodiscard]] const Metric& metric() const {
        return std::visit([](const auto& e) -> const Metric& { return e.metric(); }, chosen);
    }

    template <class... Arguments>
    void search(Arguments&&... arguments) const {
        std::visit([&](const auto& e) { e.search(std::forward<Arguments>(arguments)...); }, chosen);
    }
};

template <real Scalar, int Dim, metric Metric>
either_engine<Scalar, Dim, Metric> better_engine(const checked_points<Scalar, Dim, Metric>& checked) {
    {
        tree_engine<Scalar, Dim, Metric> tree(checked, 0, split_rule<Scalar, largest_range, sampled_median>{});
        // A scan takes about this share of the time that a tree spends on each point it visits.
        const double scan_cost = std::same_as<Metric, euclidean> ? 0.15 : 0.3;
        if (share_visited(tree, checked.view()) < scan_cost) return {std::move(tree)};
    }
    return {scan_engine(checked)};
}

} // namespace starling::knn::detail
