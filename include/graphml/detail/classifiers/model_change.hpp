#pragma once

#include <graphml/classifiers/worth_labeling.hpp>
#include <graphml/detail/bases/tall_matrix.hpp>
#include <graphml/detail/classifiers/known_labels.hpp>
#include <graphml/detail/input/feature_rows.hpp>
#include <graphml/detail/input/row_copier.hpp>
#include <graphml/nystrom.hpp>
#include <starling/detail/linalg/dense.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>
#include <utility>
#include <vector>

// Active learning by model change and variance optimality, MC-VOpt, after Miller and Bertozzi. With C the covariance of
// a Gaussian field on the graph, given the labels, a label at k is worth
//
//     uncertainty(k)^2 |C e_k|^2 / (noise + C_kk)
//
// C does not depend on what the label is. So it is conditioned on each choice at once, which gives a batch its variety.
namespace starling::graphml::detail {

struct candidate_pool {
    row_list rows;
    Eigen::VectorXd uncertainties; ///< from 0.02 to 1
};

/// Between a point's two best classes.
inline double margin_of(const result& found, Index point) {
    float best = -std::numeric_limits<float>::infinity();
    float second = best;
    for (const float score : found.scores.row(point)) {
        second = std::max(second, std::min(best, score));
        best = std::max(best, score);
    }
    return found.scores.cols() > 1 ? best - second : best;
}

/// Of the points with data and without a label, up to `size`: half of them the most doubtful, and the rest at random.
/// The uncertainty is 1 less the margin, in units of the margins' 90th percentile.
template <lazy = void>
candidate_pool candidates_of(const result& found, const Eigen::VectorXi& labels, Index size, random_stream& random) {
    std::vector<std::pair<double, int>> all;
    for (int i = 0; i < labels.size(); ++i) {
        if (labels[i] == unlabeled && has_scores(found, i)) all.emplace_back(margin_of(found, i), i);
    }
    std::sort(all.begin(), all.end());
    size = std::min(size, std::ssize(all));
    const double unit = all.empty() ? 1 : std::max(all[all.size() * 9 / 10].first, 1e-30);
    candidate_pool pool{row_list(size), Eigen::VectorXd(size)};
    for (Index n = 0; n < size; ++n) {
        const auto next = all.begin() + n;
        if (n >= size / 2) std::iter_swap(next, next + random.below(all.end() - next));
        pool.rows[n] = next->second;
        pool.uncertainties[n] = std::max(1 - next->first / unit, 0.02);
    }
    return pool;
}

/// The field at the candidates is P w, with a column of `points` for each row of P, and w ~ N(0, `covariance`).
/// Returns their places in the pool. From the 1,000th on, the choices no longer heed each other.
template <lazy = void>
std::vector<Index> greedy_batch(const Eigen::MatrixXd& points, const Eigen::MatrixXd& covariance, double noise,
                                const Eigen::VectorXd& uncertainties, Index count, const run_context& run) {
    Eigen::MatrixXd a = dense::product(covariance, points);
    Eigen::MatrixXd b = dense::product(dense::outer(points), a);
    std::vector<std::pair<double, Index>> left;
    left.reserve(static_cast<std::size_t>(points.cols()));
    for (Index k = 0; k < points.cols(); ++k) left.emplace_back(0, k);
    std::vector<Index> chosen;
    while (std::ssize(chosen) < count && !left.empty()) {
        throw_if_stopped(run.call, run.stop);
        const bool adapts = chosen.size() < 1000;
        if (adapts) {
            for (auto& [worth, k] : left)
                worth = uncertainties[k] * uncertainties[k] * a.col(k).dot(b.col(k)) /
                        (noise + a.col(k).dot(points.col(k)));
            std::sort(left.begin(), left.end());
        }
        const Index best = chosen.emplace_back(left.back().second);
        left.pop_back();
        if (!adapts) continue;
        std::erase_if(left, [&](const auto& other) { return points.col(other.second) == points.col(best); });
        const double variance = noise + a.col(best).dot(points.col(best));
        for (const auto& [worth, k] : left) {
            const double share = points.col(k).dot(a.col(best)) / variance;
            a.col(k) -= share * a.col(best);
            b.col(k) -= share * b.col(best);
        }
    }
    return chosen;
}

/// Up to `count` rows that have no label in `given`. `known` also has any pseudo-labels.
template <lazy = void>
Eigen::VectorX<Index> choose_by_model_change(const feature_view& features, const any_kernel& kernel,
                                             const result& found, const Eigen::VectorXi& given,
                                             const Eigen::VectorXi& known, Index count, std::uint64_t seed,
                                             const run_context& run) {
    constexpr double noise = 0.1;
    random_stream random(seed);
    const candidate_pool pool =
        candidates_of(found, given, std::max<Index>(5000, std::min(count, given.size())), random);
    const Index size = pool.rows.size();
    if (size == 0 || count == 0) return {};
    std::vector<int> labeled;
    for (int i = 0; i < known.size(); ++i) {
        if (known[i] != unlabeled && has_scores(found, i)) labeled.push_back(i);
    }
    const row_list some_labeled = sample_of(row_list::Map(labeled.data(), std::ssize(labeled)), 2000, random);
    row_list rows(size + some_labeled.size());
    rows << pool.rows, some_labeled;
    const row_matrix<float> x = copy_of_rows(features, rows);
    const kmeans_landmarks policy;
    const shared_factors basis = build_nystrom(view_of(run.call, x), kernel, with_context(policy),
                                               {.seed = seed, .threads = run.threads, .stop = run.stop});
    const Index rank = basis->factor->columns();
    Eigen::MatrixXd points = Eigen::MatrixXd::Zero(rank, rows.size());
    for (Index n = 0; n < basis->points.size(); ++n) {
        std::copy_n(basis->factor->data(n), rank, &points(0, basis->points[n]));
        points.col(basis->points[n]).normalize();
    }
    Eigen::MatrixXd lower = dense::plus_identity(dense::outer(points.rightCols(some_labeled.size())) / noise, 1);
    require(dense::cholesky(lower), run.call, ": the scores are not finite");
    const std::vector<Index> places = greedy_batch(
        points.leftCols(size), dense::outer(dense::inverse_transposed(lower)), noise, pool.uncertainties, count, run);
    return pool.rows(places).template cast<Index>();
}

template <lazy>
Eigen::VectorX<Index> choose_by_scores(const result& found, const Eigen::VectorXi& labels, Index count) {
    constexpr std::string_view call = "graphml::worth_labeling";
    require_at_least(call, "count", count, 0);
    if (labels.size() == 0) return {};
    return choose_by_model_change(view_of(call, found.scores), {.unit_length = false}, found, labels, labels, count, 0,
                                  {call});
}

} // namespace starling::graphml::detail
