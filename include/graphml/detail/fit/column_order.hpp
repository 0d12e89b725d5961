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

/// The median distance of some points to the second nearest of a model's landmarks or points, which is never itself.
template <lazy = void>
class remoteness {
public:
    /// The model must outlive it.
    remoteness(const model_data& model, run_context run)
        : model_(&model), run_(std::move(run)), fitted_(reference_points(model), {.threads = 1, .skip_missing = true}) {
    }

    /// `points` are as a block_reader gives them.
    [[nodiscard]] double operator()(row_matrix<float> points) const {
        if (fitted_.size() - fitted_.missing() < 2 || points.rows() == 0) return 0;
        working_features x{};
        x.replace(std::move(points));
        preprocess(model_->steps, x, run_);
        x.map({model_->coordinates(), {}}, run_);
        const auto found = fitted_.nearest(x.owned, 2, {.threads = 1, .stop = run_.stop});
        std::vector<double> seconds(static_cast<std::size_t>(found.size()));
        for (Index i = 0; double& distance : seconds) distance = found.distances(i++, 1);
        return median_of(std::move(seconds));
    }

private:
    static const row_matrix<float>& reference_points(const model_data& model) {
        const auto* const graph = std::get_if<neighbor_scores>(&model.scorer);
        return graph != nullptr ? graph->points : std::get<landmark_scores>(model.scorer).landmarks;
    }

    const model_data* model_;
    run_context run_;
    knn::auto_index<float> fitted_;
};

/// That of the points that a model was fitted to.
template <lazy = void>
double own_remoteness(const model_data& model, const feature_view& fitted, const run_context& run) {
    random_stream random(0);
    const feature_rows rows(fitted, /*unit_length=*/false, run);
    return remoteness<>(model, run)(copy_of_rows(fitted, sample_of(rows.with_data(), 400, random)));
}

/// Swaps two of up to 16 columns for as long as that helps, and tries the reverse. Some order may well bring clouds or
/// snow nearer to the model, so one counts only if it also brings them about as near as the fitted points were.
template <lazy>
std::vector<Index> find_column_order(const model_data* model, const point_source& source,
                                     const model_predict_options& options) {
    const run_context run = context_of("graphml::model::column_order", options);
    const row_matrix<float> sample = spread_sample(reader_for(model, source, options, run), run);
    std::vector<Index> given(static_cast<std::size_t>(source.columns));
    std::iota(given.begin(), given.end(), 0);
    if (sample.rows() < 50) return given;

    const remoteness<> from_model(*model, run);
    const auto distance = [&](const std::vector<Index>& order) {
        row_matrix<float> moved(sample.rows(), sample.cols());
        for (Index j = 0; const Index from : order) moved.col(j++) = sample.col(from);
        return from_model(std::move(moved));
    };
    const double as_given = distance(given);
    if (as_given <= 1.2 * model->remoteness) return given;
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
    return 1.5 * best.first < as_given && best.first < 1.5 * model->remoteness ? best.second : given;
}

} // namespace starling::graphml::detail
