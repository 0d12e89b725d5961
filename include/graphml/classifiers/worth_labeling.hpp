#pragma once

#include <graphml/classifiers/result.hpp>
#include <graphml/detail/known_labels.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

namespace starling::graphml {

/// Up to `count` points, of those without one in `labels`, whose label would teach the most: those whose two best
/// classes score most alike. Each pair of classes gets its turn, and of points with equal scores only one is listed.
template <class Derived>
[[nodiscard]] Eigen::VectorX<Eigen::Index> worth_labeling(const result& found, const Eigen::DenseBase<Derived>& labels,
                                                          Eigen::Index count) {
    using Eigen::Index;
    constexpr std::string_view call = "graphml::worth_labeling";
    support::require_at_least(call, "count", count, 0);
    const Eigen::VectorXi given = detail::checked_labels(call, labels, found.scores.rows());

    using doubt = std::pair<float, Index>; // a margin, and its point
    std::map<std::pair<Index, Index>, std::vector<doubt>> borders;
    Eigen::RowVectorXf scores;
    for (Index i = 0; i < given.size(); ++i) {
        scores = found.scores.row(i);
        if (given[i] != unlabeled || (found.labels[i] == unlabeled && scores.isZero(0))) continue;
        Index first = 0;
        Index second = 0;
        const float best = scores.maxCoeff(&first);
        scores[first] = scores.size() > 1 ? scores.minCoeff() - 1 : 0;
        const float margin = best - scores.maxCoeff(&second);
        borders[std::minmax(first, second)].emplace_back(margin, i);
    }

    std::vector<std::pair<Index, doubt>> queue; // by turn
    for (auto& [pair, doubts] : borders) {
        std::ranges::sort(doubts);
        const auto same = [&](const doubt& a, const doubt& b) {
            return found.scores.row(a.second) == found.scores.row(b.second);
        };
        doubts.erase(std::ranges::unique(doubts, same).begin(), doubts.end());
        for (Index n = 0; n < std::min(count, std::ssize(doubts)); ++n)
            queue.emplace_back(n, doubts[static_cast<std::size_t>(n)]);
    }
    std::ranges::sort(queue);
    return Eigen::VectorX<Index>::NullaryExpr(
        std::min(count, std::ssize(queue)), [&](Index n) { return queue[static_cast<std::size_t>(n)].second.second; });
}

} // namespace starling::graphml
