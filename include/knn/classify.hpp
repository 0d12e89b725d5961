#pragma once

#include <knn/detail/query/weights.hpp>
#include <knn/neighbors.hpp>
#include <knn/options.hpp>
#include <knn/weighting.hpp>
#include <starling/support/stop.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

namespace starling::knn {

/// For each query, the label that weighs most among its neighbours; in a tie, the lowest. `labels` is a vector of whole
/// numbers, one for each point of the index. A query without neighbours gets the `fallback`, or else is an error.
template <search_result Result, class Derived>
[[nodiscard]] Eigen::VectorX<typename Derived::Scalar>
classify(const Result& found, const Eigen::DenseBase<Derived>& labels, weighting weights = weighting::uniform,
         std::optional<typename Derived::Scalar> fallback = {}, const prediction_options& options = {}) {
    using label = typename Derived::Scalar;
    static_assert(std::integral<label>, "knn: labels must be whole numbers; cast them, or use regress");
    support::require(labels.rows() == 1 || labels.cols() == 1, "knn::classify: the labels are ", labels.rows(), " by ",
                     labels.cols(), "; give a vector");
    const Eigen::VectorX<label> known = labels.reshaped();
    Eigen::VectorX<label> winners(detail::queries_in(found));
    std::vector<std::pair<label, double>> votes;
    for (Eigen::Index i = 0; i < winners.size(); ++i) {
        support::throw_if_stopped("knn::classify", options.stop);
        votes.clear();
        winners[i] = fallback.value_or(0);
        detail::for_each_weight("knn::classify", found, i, known.size(), weights, fallback.has_value(),
                                [&](Eigen::Index row, double weight) { votes.emplace_back(known[row], weight); });
        std::ranges::sort(votes);
        double most = -1;
        double sum = 0;
        for (std::size_t j = 0; j < votes.size(); ++j) {
            sum = (j > 0 && votes[j].first == votes[j - 1].first ? sum : 0) + votes[j].second;
            if (sum > most) winners[i] = votes[j].first;
            most = std::max(most, sum);
        }
    }
    return winners;
}

} // namespace starling::knn
