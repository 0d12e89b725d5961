#pragma once

#include <graphml/detail/fit/prediction.hpp>
#include <graphml/detail/input/row_copier.hpp>
#include <knn/auto_index.hpp>

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

// Tells bands that are out of order, by how near each order brings some points to those that a model was fitted to.
namespace starling::graphml::detail {

/// Up to 400 points with data, from eight places of a source.
template <lazy = void>
row_matrix<float> spread_sample(const block_reader& reader, const run_context& run) {
    const Index width = reader.image().empty() ? std::min<Index>(reader.rows(), 50) : reader.image().width;
    const Index lines = width > 0 ? reader.rows() / width : 0;
    const Index places = std::min<Index>(8, lines);
    row_matrix<float> sample(400, reader.columns());
    Index count = 0;
    for (Index place = 0; place < places; ++place) {
        working_features x = reader.features({(2 * place + 1) * lines / (2 * places) * width, width});
        const row_matrix<float>& line = x.writable(run);
        for (Index i = 0; i < width; i += (width + 49) / 50) {
            if (has_data(line, i)) sample.row(count++) = line.row(i);
        }
    }
    return sample.topRows(count);
}

/// Swaps two of up to 16 columns for as long as that helps, and tries the reverse. An order counts only if it cuts the
/// median distance to the nearest landmark by a third, which another season or haze does not.
template <lazy>
std::vector<Index> find_column_order(const model_data* model, const point_source& source,
                                     const model_predict_options& options) {
    const run_context run = context_of("graphml::model::column_order", options);
    const row_matrix<float> sample = spread_sample(reader_for(model, source, options, run), run);
    std::vector<Index> given(static_cast<std::size_t>(source.columns));
    std::iota(given.begin(), given.end(), 0);
    if (sample.rows() < 50) return given;

    const auto* const graph = std::get_if<neighbor_scores>(&model->scorer);
    const knn::auto_index<float> fitted(graph != nullptr ? graph->points
                                                         : std::get<landmark_scores>(model->scorer).landmarks,
                                        {.threads = 1, .skip_missing = true});
    const auto distance = [&](const std::vector<Index>& order) {
        row_matrix<float> moved(sample.rows(), sample.cols());
        for (Index j = 0; const Index from : order) moved.col(j++) = sample.col(from);
        working_features x{};
        x.replace(std::move(moved));
        preprocess(model->steps, x, run);
        x.map({model->coordinates(), {}}, run);
        const auto found = fitted.nearest(x.owned, 1, {.threads = 1, .stop = run.stop});
        return median_of(std::vector<double>(found.distances.data(), found.distances.data() + found.size()));
    };
    const double as_given = distance(given);
    std::pair best(as_given, given);
    const auto consider = [&](const std::vector<Index>& order) { best = std::min(best, {distance(order), order}); };
    consider({given.rbegin(), given.rend()});
    for (std::vector<Index> from; given.size() <= 16 && from != best.second;) {
        from = best.second;
        for (std::size_t i = 0; i < from.size(); ++i) {
            for (std::size_t j = 0; j < i; ++j) {
                std::vector<Index> swapped = from;
                std::swap(swapped[i], swapped[j]);
                consider(swapped);
            }
        }
    }
    return 1.5 * best.first < as_given ? best.second : given;
}

} // namespace starling::graphml::detail
