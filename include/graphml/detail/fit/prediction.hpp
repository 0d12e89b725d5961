#pragma once

#include <graphml/detail/fit/block_reader.hpp>
#include <graphml/detail/fit/model_data.hpp>
#include <graphml/detail/fit/scorers.hpp>
#include <graphml/detail/spatial/pixel_grid.hpp>
#include <graphml/model.hpp>
#include <starling/support/progress_count.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <variant>

namespace starling::graphml::detail {

/// The steps that follow a block_reader's.
template <lazy = void>
void preprocess(const preprocessing& steps, working_features& x, const run_context& run) {
    if (steps.scaling.mean.size() > 0) scale_columns(x.writable(run), steps.scaling, run);
    if (steps.offset.size() > 0) add_offset(x.writable(run), steps.offset, run);
    if (steps.metric.matrix.size() > 0) x.map(steps.metric, run);
}

/// Labels points one by one, as a block_reader gives them. The model must outlive it.
class point_classifier {
public:
    template <lazy = void>
    point_classifier(const model_data& model, const run_context& run)
        : model_(&model), graph_(std::get_if<neighbor_scores>(&model.scorer)), run_(run) {
        if (graph_ != nullptr)
            index_.emplace(graph_->points, knn::index_options{.threads = run.threads, .stop = run.stop});
    }

    /// How many numbers it needs for a point, beside its features.
    [[nodiscard]] Index extra_numbers() const {
        return model_->classes.size() + (graph_ != nullptr ? 3 * graph_->weights.neighbors : 0);
    }

    /// Also appends the points to `grid`, unless that is null.
    template <lazy = void>
    [[nodiscard]] result operator()(working_features x, pixel_grid* grid) const {
        preprocess(model_->steps, x, run_);
        result found = blank_result(run_.call, x.view.rows, model_->classes);
        if (index_) {
            score_by_neighbors(*graph_, *index_, x.view, found, run_);
        } else {
            score_by_landmarks(std::get<landmark_scores>(model_->scorer), x.view, found, run_);
        }
        if (grid != nullptr) {
            x.map({model_->coordinates(), {}}, run_);
            grid->append(x.owned, found, run_);
        }
        return found;
    }

private:
    const model_data* model_;
    const neighbor_scores* graph_;
    std::optional<knn::auto_index<float>> index_;
    run_context run_;
};

/// Labels all points of a source, and returns how many are outliers. With place, some lines go to the sink once
/// the halo below them has been read.
template <lazy = void>
Index label_blocks(const model_data& model, const spatial_weights& spatial, const block_reader& source,
                   const result_sink& sink, bool shows_progress, const run_context& run) {
    progress_count progress(shows_progress, run.call, static_cast<std::size_t>(source.rows()));
    const point_classifier classify(model, run);
    const bool uses_place = spatial.range > 0 && !source.image().empty();
    const Index width = source.image().width;
    const Index margin = pixel_grid::margin(spatial);
    const Index lines = spatial_tile_lines * std::clamp<Index>(4096 / std::max<Index>(width, 1), 2, 64);
    pixel_grid grid(source.image());
    Index outliers = 0;
    for (Index first = 0, line = 0; first < source.rows();) {
        const chunk block = source.block_at(first, classify.extra_numbers());
        result found = classify(source.features(block), uses_place ? &grid : nullptr);
        const Eigen::VectorXi labels = source.labels(block);
        outliers += found.outliers;
        first = block.end();
        if (uses_place) {
            grid.set_labels(labels, model.classes);
            const Index end = grid.lines().end();
            for (; line + lines + margin <= end || (line < end && first == source.rows()); line += lines) {
                sink(line * width, grid.classify({line, std::min(lines, end - line)}, model.classes, spatial, run));
                grid.drop_above(std::min(line + lines, end) - margin);
            }
        } else {
            for (Index i = 0; i < block.size; ++i) {
                if (is_among(labels[i], model.classes) && has_scores(found, i))
                    give_label(found, i, code_of(labels[i], model.classes));
            }
            sink(block.first, found);
        }
        progress.add(static_cast<std::size_t>(block.size));
    }
    return outliers;
}

/// Reads new points as the model's were read. Refuses those that do not suit it.
template <lazy = void>
block_reader reader_for(const model_data* model, const point_source& source, const model_predict_options& options,
                        const run_context& run) {
    require(model != nullptr, run.call, ": the model is empty; take one from graphml::fit");
    require(source.columns == model->columns, run.call, ": the new points have ", source.columns,
            " columns, but the model was fitted to ", model->columns);
    const int patch = model->steps.patch;
    require(patch == 1 || !options.image.empty(), run.call, ": the model averages patches of ", patch, " x ", patch,
            " pixels; give the new points' shape as `image`");
    check_source(run.call, source, options);
    Eigen::VectorXd origin = Eigen::VectorXd::Zero(source.columns);
    add_numbers(model->steps.origin.data(), model->steps.origin.size(), origin.data());
    add_numbers(options.origin.data(), options.origin.size(), origin.data(), -1);
    return {source, options, patch, origin, run};
}

template <lazy>
result run_predict(const model_data* model, const point_source& source, const result_sink& sink,
                   const model_predict_options& options) {
    const run_context run = context_of("graphml::model::predict", options);
    const block_reader reader = reader_for(model, source, options, run);
    spatial_weights spatial = model->spatial;
    spatial.range = options.spatial.value_or(spatial.range);
    require_between(run.call, "spatial", spatial.range, 0, max_spatial_range);
    require_setting(options.spatial.value_or(0) == 0 || spatial.median > 0 || model->spatial.range > 0, run.call,
                    "spatial", spatial.range, ", but the model was fitted without the edges between pixels");

    result out = blank_result(run.call, 0, model->classes);
    const Index outliers = label_blocks(*model, spatial, reader, sink ? sink : gather_into(out, run.call, source.rows),
                                        options.progress, run);
    out.outliers = outliers;
    out.converged = true;
    return out;
}

} // namespace starling::graphml::detail
