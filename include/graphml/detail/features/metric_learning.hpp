#pragma once

#include <graphml/detail/classifiers/known_labels.hpp>
#include <graphml/detail/features/discriminant.hpp>
#include <graphml/detail/features/transforms.hpp>
#include <graphml/detail/input/feature_rows.hpp>
#include <graphml/learned_metric.hpp>
#include <starling/random.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cstdint>
#include <utility>

namespace starling::graphml::detail {

/// Up to 4,000 rows that have data and a label, class by class, so that the folds are stratified.
template <lazy = void>
row_list labeled_sample(const feature_rows& rows, const Eigen::VectorXi& labels, std::uint64_t seed,
                        random_stream& random) {
    const int* const first = rows.with_data().data();
    const int* const end = first + rows.with_data().size();
    const auto has_label = [&](int row) { return labels[row] != unlabeled; };
    row_list labeled(std::count_if(first, end, has_label));
    std::copy_if(first, end, labeled.data(), has_label);
    labeled = sample_of(std::move(labeled), 4000, random);
    const auto key = [&](int row) {
        return std::pair(labels[row], derive_seed(seed, static_cast<std::uint64_t>(row)));
    };
    std::sort(labeled.data(), labeled.data() + labeled.size(), [&](int a, int b) { return key(a) < key(b); });
    return labeled;
}

template <lazy>
metric_map learn_metric(const feature_view& features, const Eigen::VectorXi& labels, bool unit_length,
                        const learned_metric_options& options, metric_use use) {
    const run_context run = context_of("graphml::learned_metric", options);
    const feature_rows rows(features, unit_length, run);
    rows.require_data(run.call);
    const rescaling plain = rows.median_rescaling();
    random_stream random(options.seed);
    const row_list labeled = labeled_sample(rows, labels, options.seed, random);
    Eigen::VectorXi codes(labeled.size());
    for (Index i = 0; i < codes.size(); ++i)
        codes[i] = i == 0 ? 0 : codes[i - 1] + (labels[labeled[i]] != labels[labeled[i - 1]] ? 1 : 0);
    if (codes.size() < folds || codes[codes.size() - 1] >= 100 || rows.dimension() > 1000) return {plain, {}};

    // Unit rows vary little along their common direction, which leaves it free for the brightness.
    rescaling by = plain;
    if (unit_length) by.brightness = by.centre.normalized();
    for (double& weight : by.brightness) weight *= 0.3;
    const row_matrix<float> sample = rows.gather(sample_of(rows.with_data(), 2000, random), by, run);
    const auto count = static_cast<double>(sample.rows());
    Eigen::VectorXd sums = Eigen::VectorXd::Zero(sample.cols());
    Eigen::VectorXd variances = sums;
    for (Index i = 0; i < sample.rows(); ++i) add_numbers(&sample(i, 0), sample.cols(), sums.data());
    for (Index j = 0; j < sample.cols(); ++j) {
        const double mean = sums[j] / count;
        for (Index i = 0; i < sample.rows(); ++i) variances[j] += (sample(i, j) - mean) * (sample(i, j) - mean);
        variances[j] /= count;
        if (unit_length) by.centre[j] += mean / by.scale;
    }
    const labeled_points known{rows.gather(labeled, by, run), codes};
    const auto [with, without] =
        validate_discriminant({rows.gather(labeled, plain, run), codes}, known, variances, run);
    if (use == metric_use::if_better ? lead_of(with, without, 1) <= 0 : lead_of(without, with, 1) > 0)
        return {plain, {}};
    return {by, discriminant_map(known, variances, run)};
}

template <lazy>
void apply_metric(const metric_map& metric, const feature_view& features, row_matrix<float>& to,
                  const learned_metric_options& options) {
    const run_context run = context_of("graphml::learned_metric", options);
    require(features.columns == metric.coordinates.centre.size(), run.call, ": the points have ", features.columns,
            " columns, but those that it learned from had ", metric.coordinates.centre.size());
    if (to.size() == 0) {
        check_features(run.call, features.rows, features.columns, sizeof(float));
        to.resize(features.rows, features.columns);
    }
    const feature_rows rows(features, metric.coordinates.unit_length, run);
    const row_list& points = rows.with_data();
    const panel<float> matrix(metric.matrix);
    for_chunks(points.size(), run, [&](chunk_queue& chunks) {
        const panel<float> x(chunk_rows, to.cols());
        const panel<float> y = matrix.rows() > 0 ? panel<float>(chunk_rows, to.cols()) : x;
        for (chunk c; chunks.take(c);) {
            rows.read(points, c, metric.coordinates, x);
            if (matrix.rows() > 0) multiply<float>(x.top(c.size), matrix, y);
            for (Index i = 0; i < c.size; ++i) std::copy_n(y.data(i), to.cols(), &to(points[c.first + i], 0));
        }
    });
    for (Index row = 0, next = 0; row < to.rows(); ++row) {
        if (next < points.size() && points[next] == row) {
            ++next;
        } else {
            std::fill_n(&to(row, 0), to.cols(), no_data);
        }
    }
}

} // namespace starling::graphml::detail
