#pragma once

#include <graphml/detail/fit/prediction.hpp>
#include <graphml/detail/fit/training.hpp>
#include <graphml/detail/fit/training_set.hpp>
#include <graphml/detail/scoring/held_out.hpp>
#include <graphml/detail/spatial/label_groups.hpp>
#include <graphml/detail/spatial/roughness.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

// Chooses how far classes spread over the pixel grid.
namespace starling::graphml::detail {

/// The training set's tiles with the classes that a model gives their pixels.
template <lazy = void>
pixel_grid classified_tiles(const model_data& model, const training_set& set, const run_context& run) {
    pixel_grid grid(set.tile);
    static_cast<void>(point_classifier(model, run)({set.x.view.middle_rows(0, set.tile_pixels)}, &grid));
    return grid;
}

/// Options that leave only the metric to be chosen. They keep the graph if it was asked for.
inline fit_options retraining_options(fit_options options, const fit_choices& chosen) {
    const fit_choices asked = first_choices(options);
    options.scaling = chosen.scaling;
    options.kernel = chosen.kernel;
    options.method = asked.basis == basis_kind::graph ? chosen.method : asked.method;
    if (asked.basis == basis_kind::nystrom) options.landmarks = chosen.landmarks;
    return options;
}

/// For each of the spatial_ranges, how many labels of each group are found when the group is held out, in 4 folds. The
/// other labels get no more votes than any pixel, as in a scene that the model has not seen.
template <lazy = void>
std::array<held_out_hits, spatial_ranges.size()> held_out_by_range(const trained_model& t, const training_set& set,
                                                                   const label_groups& groups, fit_options options,
                                                                   const run_context& run) {
    constexpr int fold_count = validation_sample::folds;
    options = retraining_options(options, t.choices);
    options.progress = false;
    if (options.landmarks) options.landmarks = std::min(t.choices.landmarks, nystrom_options{}.landmarks);
    const feature_rows rows(set.x.view, kernel_of(t.choices, options).unit_length, run);
    std::array<held_out_hits, spatial_ranges.size()> hits;
    hits.fill(held_out_hits::Zero(groups.count));
    for (int fold = 0; fold < std::min(fold_count, groups.count); ++fold) {
        const auto is_held_out = [&](Index i) { return groups.of_pixel[i] % fold_count == fold; };
        Eigen::VectorXi labels = set.labels;
        for (Index i = 0; i < set.tile_pixels; ++i) labels[i] = is_held_out(i) ? unlabeled : labels[i];
        random_stream random(options.seed);
        const row_list some = sample_with_labels(rows.with_data(), labels, 1000, 3000, random);
        const row_matrix<float> x = copy_of_rows(set.x.view, some);
        labels = labels(some).eval();
        const model_data model = train(view_of(run.call, x), t.model.steps.origin, &labels, options, run).model;
        pixel_grid grid = classified_tiles(model, set, run);
        spatial_weights weights = weights_for(grid.pixels(), 0);
        for (std::size_t n = 0; n < hits.size(); ++n) {
            weights.range = spatial_ranges[n];
            const Eigen::VectorXi found = grid.classify(grid.lines(), model.classes, weights, run).labels;
            for (Index i = 0; i < set.tile_pixels; ++i) {
                if (is_held_out(i) && found[i] == set.labels[i]) ++hits[n][groups.of_pixel[i]];
            }
        }
    }
    return hits;
}

/// The range that the scene's own roughness suggests.
template <lazy = void>
double guess_range(const model_data& model, const training_set& set, pixel_grid& grid, std::uint64_t seed,
                   const run_context& run) {
    const double range = range_by_coherence(grid.pixels(), set.tile);
    if (range == 0 || varies_smoothly(marked_copy<float>(set.x.view, {0, set.tile_pixels}, run), set.tile, seed, run))
        return 0;
    const result after = grid.classify(grid.lines(), model.classes, weights_for(grid.pixels(), range), run);
    return removes_real_borders(grid.pixels(), set.tile.width, after.labels) ? 0 : range;
}

/// Held-out labels overrule that guess if another range leads by two standard deviations.
template <lazy = void>
double choose_range(const trained_model& t, const training_set& set, pixel_grid& grid, const fit_options& options,
                    const run_context& run) {
    const double guess = guess_range(t.model, set, grid, options.seed, run);
    const label_groups groups = group_labels(set.labels, grid.pixels(), set.tile);
    if (groups.count <= 4) return guess; // they could not lead by so much
    const auto hits = held_out_by_range(t, set, groups, options, run);
    const held_out_hits& preferred =
        hits[static_cast<std::size_t>(std::ranges::find(spatial_ranges, guess) - spatial_ranges.begin())];
    double best = guess;
    double best_lead = 0;
    for (std::size_t n = 0; n < hits.size(); ++n) {
        const double lead = lead_of(hits[n], preferred, 2);
        if (lead > best_lead) best = spatial_ranges[n];
        best_lead = std::max(best_lead, lead);
    }
    return best;
}

} // namespace starling::graphml::detail
