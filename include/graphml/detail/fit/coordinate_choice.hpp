#pragma once

#include <graphml/detail/features/metric_learning.hpp>
#include <graphml/detail/features/transforms.hpp>
#include <graphml/detail/fit/column_statistics.hpp>
#include <graphml/detail/input/feature_rows.hpp>
#include <graphml/detail/input/row_copier.hpp>
#include <graphml/detail/scoring/held_out.hpp>
#include <graphml/fit.hpp>
#include <knn/auto_index.hpp>

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

// Chooses the scaling and the kernel: by the look of the data, unless the labels speak for others.
namespace starling::graphml::detail {

struct coordinate_choice {
    scaling_kind scaling = scaling_kind::none;
    kernel_kind kernel = kernel_kind::gaussian;
};

/// Those that the options leave open, with the preferred one first.
inline std::vector<coordinate_choice> coordinate_candidates(const column_statistics& seen, bool has_labels,
                                                            const fit_options& options) {
    using enum kernel_kind;
    const scaling_kind scaling = options.scaling.value_or(scaling_kind::none);
    const bool by_direction = seen.like_spectra && scaling == scaling_kind::none;
    if (options.width) // it is in the units of one choice
        return {{scaling, options.kernel.value_or(by_direction ? cosine : gaussian)}};
    if (options.kernel.value_or(gaussian) != gaussian) return {{scaling, options.kernel.value_or(gaussian)}};
    std::vector<coordinate_choice> all;
    if (by_direction && !options.kernel) all = {{scaling, tempered_cosine}, {scaling, cosine}};
    all.push_back({scaling, gaussian});
    if (!options.scaling && (has_labels || (seen.mixed_units && seen.mixed_spreads)))
        all.insert(seen.mixed_units ? all.begin() : all.end(), {scaling_kind::standardize, gaussian});
    return all;
}

/// Leave-one-out: whether the nearest other labelled point has each one's class. `origin` has been taken from `x`.
template <lazy = void>
held_out_hits nearest_label_hits(const row_matrix<float>& x, const Eigen::VectorXi& labels, coordinate_choice choice,
                                 const Eigen::VectorXd& origin, const column_scaling& standard,
                                 const run_context& run) {
    const bool by_direction = choice.kernel != kernel_kind::gaussian;
    row_matrix<float> placed(x.rows(), x.cols());
    const double power = choice.kernel == kernel_kind::tempered_cosine ? tempered_power : 0;
    for (Index i = 0; i < x.rows(); ++i) {
        Eigen::VectorXd row = x.row(i).cast<double>();
        if (choice.scaling == scaling_kind::standardize) row = (row - standard.mean).cwiseProduct(standard.scale);
        if (by_direction && origin.size() > 0) row += origin;
        const double length = by_direction ? std::pow(std::max(row.norm(), 1e-300), 1 - power) : 1;
        placed.row(i) = (row / length).cwiseMax(-1e18).cwiseMin(1e18).cast<float>();
    }
    const auto nearest = knn::auto_index<float>(placed, {.threads = run.threads, .stop = run.stop})
                             .nearest_others(1, {.threads = run.threads, .stop = run.stop});
    held_out_hits hits(x.rows());
    for (Index i = 0; i < x.rows(); ++i) hits[i] = labels[nearest.indices(i, 0)] == labels[i] ? 1 : 0;
    return hits;
}

/// `labels` is null if there are none. `origin` is what has been taken from the features, or empty.
template <lazy = void>
coordinate_choice choose_coordinates(const feature_view& features, const Eigen::VectorXd& origin,
                                     const column_statistics& seen, const Eigen::VectorXi* labels,
                                     const fit_options& options, const run_context& run) {
    const std::vector<coordinate_choice> candidates = coordinate_candidates(seen, labels != nullptr, options);
    coordinate_choice best = candidates.front();
    if (labels == nullptr || candidates.size() == 1) return best;
    const feature_rows rows(features, /*unit_length=*/false, run);
    random_stream random(options.seed);
    const row_list labeled = sample_of(labeled_sample(rows, *labels, options.seed, random), 1500, random);
    if (labeled.size() < 3) return best;
    const row_matrix<float> x = copy_of_rows(features, labeled);
    const Eigen::VectorXi known = (*labels)(labeled);
    const column_scaling standard =
        standard_scaling(copy_of_rows(features, sample_of(rows.with_data(), 2000, random)), run);
    const held_out_hits preferred = nearest_label_hits(x, known, best, origin, standard, run);
    double best_lead = 0;
    for (const coordinate_choice& other : std::span(candidates).subspan(1)) {
        const double lead = lead_of(nearest_label_hits(x, known, other, origin, standard, run), preferred, 1);
        if (lead > best_lead) best = other;
        best_lead = std::max(best_lead, lead);
    }
    return best;
}

} // namespace starling::graphml::detail
