#pragma once

#include <graphml/detail/features/transforms.hpp>
#include <graphml/detail/fit/model_data.hpp>
#include <graphml/detail/fit/scorers.hpp>
#include <graphml/learned_metric.hpp>
#include <graphml/model.hpp>
#include <starling/support/progress_count.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <variant>

namespace starling::graphml::detail {

/// Some rows of the features, and those around them that their patches reach.
struct row_block {
    chunk rows;
    chunk with_margin;
};

/// The block that starts at this row. It has about 8 million numbers, and whole lines of one image if there are
/// patches.
inline row_block block_at(Index first, const feature_view& features, Index numbers_in_row, Index patch,
                          image_shape image) {
    const Index size = std::clamp<Index>(8'000'000 / numbers_in_row / chunk_rows, 16, 2048) * chunk_rows;
    if (patch == 1) {
        const chunk rows{first, std::min(size, features.rows - first)};
        return {rows, rows};
    }
    const Index y = first / image.width % image.height;
    const Index lines = std::min(std::max(size / image.width, patch), image.height - y);
    const Index above = std::min(patch / 2, y);
    const Index below = std::min(patch / 2, image.height - y - lines);
    return {{first, lines * image.width}, {first - above * image.width, (above + lines + below) * image.width}};
}

template <lazy = void>
row_matrix<float> preprocess(const preprocessing& steps, const feature_view& features, chunk rows, Index width,
                             const run_context& run) {
    row_matrix<float> x =
        marked_copy<float>(features, rows, run, steps.origin.size() > 0 ? steps.origin.data() : nullptr);
    if (steps.patch > 1) average_patches(x, {rows.size / width, width}, steps.patch, run);
    if (steps.scaling.mean.size() > 0) scale_columns(x, steps.scaling, run);
    if (steps.offset.size() > 0) add_offset(x, steps.offset, run);
    if (steps.metric.matrix.size() > 0)
        apply_metric(steps.metric, view_of(run.call, x), x, {.threads = run.threads, .stop = run.stop});
    return x;
}

template <lazy>
result predict_by_blocks(const model_data* model, const feature_view& features, const model_predict_options& options) {
    const run_context run = context_of("graphml::model::predict", options);
    require(model != nullptr, run.call, ": the model is empty; take one from graphml::fit");
    require(features.columns == model->columns, run.call, ": the new points have ", features.columns,
            " columns, but the model was fitted to ", model->columns);
    const int patch = model->steps.patch;
    require(patch == 1 || !options.image.empty(), run.call, ": the model averages patches of ", patch, " x ", patch,
            " pixels; give the new points' shape as `image`");
    if (!options.image.empty()) require_images(run.call, features.rows, options.image);

    result out = blank_result(run.call, features.rows, model->classes);
    out.converged = true;
    progress_count progress(options.progress, run.call, static_cast<std::size_t>(features.rows));
    const auto* const graph = std::get_if<neighbor_scores>(&model->scorer);
    std::optional<knn::auto_index<float>> index;
    if (graph != nullptr) index.emplace(graph->points, knn::index_options{.threads = run.threads, .stop = run.stop});
    const Index numbers_in_row = features.columns + (graph != nullptr ? 3 * graph->weights.neighbors : 0);
    for (Index first = 0; first < features.rows;) {
        const auto [rows, with_margin] = block_at(first, features, numbers_in_row, patch, options.image);
        const row_matrix<float> x = preprocess(model->steps, features, with_margin, options.image.width, run);
        feature_view block = view_of(run.call, x);
        block.data += (rows.first - with_margin.first) * block.row_bytes;
        block.rows = rows.size;
        if (index) {
            score_by_neighbors(*graph, *index, block, first, out, run);
        } else {
            score_by_landmarks(std::get<landmark_scores>(model->scorer), block, first, out, run);
        }
        progress.add(static_cast<std::size_t>(rows.size));
        first = rows.end();
    }
    return out;
}

} // namespace starling::graphml::detail
