#pragma once

#include <graphml/detail/bases/neighbor_weights.hpp>
#include <graphml/detail/classifiers/class_means.hpp>
#include <graphml/detail/features/column_scaling.hpp>
#include <graphml/detail/features/metric_map.hpp>
#include <graphml/detail/run_context.hpp>
#include <graphml/detail/spatial/grid_pixel.hpp>
#include <starling/matrix.hpp>

#include <Eigen/Core>

#include <cstddef>
#include <type_traits>
#include <variant>

// All that a model knows: numbers and matrices, with no function and no reference to anything outside.
namespace starling::graphml::detail {

/// What was done to the features before the basis, in this order. An empty member means that its step was left out.
struct preprocessing {
    Eigen::VectorXd origin; ///< taken from the rows before they are rounded to float
    int patch = 1;
    column_scaling scaling = {};
    Eigen::VectorXf offset = {}; ///< the origin, added again because the cosine measures directions from the true 0
    metric_map metric = {};
};

/// A point's weights to the landmarks, times `weights`, are its scores and then its degree. The scores are divided by
/// the root of that, and get the term of any class means.
struct landmark_scores {
    rescaling coordinates;
    row_matrix<float> landmarks;
    Eigen::MatrixXd weights;
    class_means means;
};

/// A point's scores are the weighted mean of those of its nearest neighbours among the graph's points.
struct neighbor_scores {
    neighbor_weights weights;
    row_matrix<float> points; ///< in the weights' coordinates
    row_matrix<float> scores;
    Eigen::VectorXi labels;
};

struct model_data {
    Eigen::Index columns = 0;
    Eigen::VectorXi classes;
    preprocessing steps;
    std::variant<landmark_scores, neighbor_scores> scorer;
    spatial_weights spatial;
    double remoteness = 0; ///< of the fitted points; see column_order.hpp

    /// In which the kernel compares points.
    [[nodiscard]] const rescaling& coordinates() const {
        const auto* const graph = std::get_if<neighbor_scores>(&scorer);
        return graph != nullptr ? graph->weights.coordinates : std::get<landmark_scores>(scorer).coordinates;
    }
};

/// Calls `visit` with each number and matrix of a model, const or not, in the order of its stored form. Among them is
/// whether the scorer is the graph's, which `visit` may set.
template <class Model, class Visit>
void for_each_field(Model& model, Visit& visit) {
    const auto all = [&](auto&... fields) { (visit(fields), ...); };
    const auto coordinates = [&](auto& c) { all(c.unit_length, c.centre, c.scale, c.brightness, c.length_power); };
    auto& steps = model.steps;
    all(model.columns, model.classes, steps.origin, steps.patch, steps.scaling.mean, steps.scaling.scale, steps.offset,
        steps.metric.matrix);
    coordinates(steps.metric.coordinates);
    all(model.spatial.range, model.spatial.median, model.spatial.spread, model.remoteness);
    bool on_graph = model.scorer.index() == 1;
    visit(on_graph);
    if constexpr (!std::is_const_v<Model>) {
        if (on_graph) model.scorer = neighbor_scores{};
    }
    if (auto* const g = std::get_if<neighbor_scores>(&model.scorer)) {
        coordinates(g->weights.coordinates);
        all(g->weights.neighbors, g->weights.width, g->weights.radii, g->points, g->scores, g->labels);
    } else {
        auto& l = std::get<landmark_scores>(model.scorer);
        coordinates(l.coordinates);
        all(l.landmarks, l.weights);
        coordinates(l.means.coordinates);
        all(l.means.centres, l.means.weight);
    }
}

/// The memory that a model's matrices take.
template <lazy = void>
std::size_t bytes_of(const model_data& model) {
    std::size_t bytes = 0;
    const auto add = [&](const auto& field) {
        if constexpr (requires { field.data(); })
            bytes += static_cast<std::size_t>(field.size()) * sizeof(*field.data());
    };
    for_each_field(model, add);
    return bytes;
}

} // namespace starling::graphml::detail
