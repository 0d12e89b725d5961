#pragma once

#include <graphml/detail/fit/spatial_choice.hpp>

#include <algorithm>
#include <cmath>

// Learns again from the pixels around the labels.
namespace starling::graphml::detail {

/// A pixel gets its class after the spatial step as a pseudo-label, if a given label of that class is
/// within about the range, and no boundary lies between them.
template <lazy = void>
void add_pseudo_labels(pixel_grid& grid, const model_data& model, Eigen::VectorXi& labels, const run_context& run) {
    const Index pixels = std::ssize(grid.pixels());
    grid.set_labels(labels.head(pixels), model.classes);
    const Eigen::VectorXi found = grid.classify(grid.lines(), model.classes, model.spatial, run).labels;
    spatial_weights shorter = model.spatial;
    shorter.range /= std::sqrt(3.0);
    const row_matrix<float> reach = grid.diffused_labels(model.classes.size(), shorter, run);
    const double least = std::clamp(0.05 / std::pow(model.spatial.range, 3), 1e-4, 0.05);
    for (Index i = 0; i < pixels; ++i) {
        if (found[i] != unlabeled && reach(i, code_of(found[i], model.classes)) > least) labels[i] = found[i];
    }
}

/// Gives a model its spatial weights. With labels it is trained again, and `labels` gains the pseudo-labels.
template <lazy = void>
void add_spatial_step(trained_model& t, const training_set& set, Eigen::VectorXi& labels, const fit_options& options,
                      const run_context& run) {
    pixel_grid grid = classified_tiles(t.model, set, run);
    const double range = options.spatial ? *options.spatial : choose_range(t, set, grid, options, run);
    t.model.spatial = weights_for(grid.pixels(), range);
    if (range > 0 && !t.choices.clusters && set.tiles_hold_all_labels) add_pseudo_labels(grid, t.model, labels, run);
    if (const bool has_more = labels != set.labels; has_more || t.is_draft) {
        const fit_options again = retraining_options(options, t.choices);
        const Eigen::VectorXd origin = t.model.steps.origin;
        t = {};
        t = train(set.x.view, origin, &labels, again, run, has_more ? training_stage::second : training_stage::only);
        t.choices.self_trained = has_more;
        if (range > 0) t.model.spatial = weights_for(classified_tiles(t.model, set, run).pixels(), range);
    }
    t.choices.spatial = range;
}

} // namespace starling::graphml::detail
