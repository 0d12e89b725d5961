#pragma once

#include <graphml/detail/scoring/assignment.hpp>
#include <graphml/scoring.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cstddef>
#include <limits>
#include <map>
#include <utility>

namespace starling::graphml::detail {

/// Sets each class's `found_as` by the best assignment.
template <lazy = void>
void match_classes(agreement& a) {
    int clusters = 0;
    for (const confusion_entry& entry : a.confusion) {
        require(entry.found < max_classes, score_call, ": to be matched, found classes must be numbered below ",
                max_classes, ", but one is ", entry.found);
        clusters = std::max(clusters, entry.found + 1);
    }
    require(a.classes.size() <= max_classes, score_call, ": the truth has ", a.classes.size(),
            " classes to match; the limit is ", max_classes);
    const Index size = std::max<Index>(clusters, std::ssize(a.classes));
    Eigen::MatrixXd gain = Eigen::MatrixXd::Zero(size, size);
    std::size_t place = 0;
    for (const confusion_entry& entry : a.confusion) {
        if (a.classes[place].label != entry.truth) ++place;
        if (entry.found != unlabeled) gain(entry.found, static_cast<Index>(place)) = static_cast<double>(entry.count);
    }
    const Eigen::VectorXi partners = best_assignment(gain);
    Index column = 0;
    for (class_agreement& one : a.classes) {
        const int partner = partners[column++];
        one.found_as = partner < clusters ? partner : unlabeled;
    }
}

template <lazy>
agreement compare_labels(const Eigen::VectorXi& found, const Eigen::VectorXi& truth, const Eigen::VectorXi* given,
                         const score_options& options) {
    std::map<std::pair<int, int>, Index> counts;
    for (Index i = 0; i < found.size(); ++i) {
        if (truth[i] != unlabeled && (given == nullptr || (*given)[i] == unlabeled)) ++counts[{truth[i], found[i]}];
    }
    agreement a;
    std::map<int, Index> found_sizes;
    for (const auto& [pair, count] : counts) {
        a.confusion.push_back({pair.first, pair.second, count});
        if (a.classes.empty() || a.classes.back().label != pair.first) a.classes.push_back({pair.first, pair.first});
        a.classes.back().size += count;
        a.size += count;
        found_sizes[pair.second] += count;
    }
    if (a.size == 0) {
        a.accuracy = a.kappa = std::numeric_limits<double>::quiet_NaN();
        return a;
    }
    if (options.match_classes) match_classes(a);

    const auto all = static_cast<double>(a.size);
    double by_chance = 0;
    for (class_agreement& one : a.classes) {
        if (one.found_as == unlabeled) continue;
        one.right = counts[{one.label, one.found_as}];
        a.right += one.right;
        by_chance += static_cast<double>(one.size) * static_cast<double>(found_sizes[one.found_as]) / all;
    }
    a.accuracy = static_cast<double>(a.right) / all;
    a.kappa = a.right == a.size ? 1 : (static_cast<double>(a.right) - by_chance) / (all - by_chance);
    return a;
}

} // namespace starling::graphml::detail
