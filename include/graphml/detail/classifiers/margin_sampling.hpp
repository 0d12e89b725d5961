#pragma once

#include <graphml/classifiers/worth_labeling.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <utility>
#include <vector>

namespace starling::graphml::detail {

struct margin_candidate {
    Index group;  ///< its two best classes as one number; later, its rank among the points with those
    float margin; ///< between their scores
    Index point;

    bool operator<(const margin_candidate& other) const {
        if (group != other.group) return group < other.group;
        return margin != other.margin ? margin < other.margin : point < other.point;
    }
};

inline margin_candidate candidate_of(const float* scores, Index classes, Index point) {
    if (classes == 1) return {0, scores[0], point};
    const Index first = std::max_element(scores, scores + classes) - scores;
    Index second = first == 0 ? 1 : 0;
    for (Index k = second + 1; k < classes; ++k) {
        if (k != first && scores[k] > scores[second]) second = k;
    }
    return {std::min(first, second) * classes + std::max(first, second), scores[first] - scores[second], point};
}

template <lazy>
Eigen::VectorX<Index> sample_by_margin(const result& found, const Eigen::VectorXi& labels, Index count) {
    require_at_least("graphml::worth_labeling", "count", count, 0);
    const Index classes = found.scores.cols();
    const auto scores_of = [&](Index point) { return &found.scores(point, 0); };
    std::vector<margin_candidate> all;
    for (Index i = 0; i < labels.size(); ++i) {
        const bool has_data =
            found.labels[i] != unlabeled || std::count(scores_of(i), scores_of(i) + classes, 0.F) < classes;
        if (labels[i] == unlabeled && has_data) all.push_back(candidate_of(scores_of(i), classes, i));
    }
    std::sort(all.begin(), all.end());

    std::vector<margin_candidate> ranked;
    for (std::size_t n = 0; n < all.size(); ++n) {
        const bool same_group = n > 0 && all[n].group == all[n - 1].group;
        const float* const scores = scores_of(all[n].point);
        if (same_group && std::equal(scores, scores + classes, scores_of(all[n - 1].point))) continue;
        const Index rank = same_group ? ranked.back().group + 1 : 0;
        if (rank <= count) ranked.push_back({rank, all[n].margin, all[n].point});
    }
    std::sort(ranked.begin(), ranked.end());
    Eigen::VectorX<Index> points(std::min(count, std::ssize(ranked)));
    for (Index n = 0; n < points.size(); ++n) points[n] = ranked[static_cast<std::size_t>(n)].point;
    return points;
}

} // namespace starling::graphml::detail
