#pragma once

#include <graphml/detail/bases/landmark_map.hpp>
#include <graphml/detail/bases/neighbor_weights.hpp>
#include <graphml/detail/classifiers/class_means.hpp>
#include <graphml/detail/features/column_scaling.hpp>
#include <graphml/detail/features/metric_map.hpp>
#include <starling/matrix.hpp>

#include <Eigen/Core>

#include <variant>

// All that a model knows: numbers and matrices, with no function and no reference to anything outside.
namespace starling::graphml::detail {

/// What was done to the features before the basis, in this order. An empty member means that its step was left out.
struct preprocessing {
    Eigen::VectorXd origin; ///< taken from the rows before they are rounded to float
    int patch = 1;
    column_scaling scaling;
    Eigen::VectorXf offset; ///< the origin, added again because the cosine measures directions from the true 0
    metric_map metric;
};

/// A point's scores are g `weights`, where g is its row of the Nystrom factor, with the term of any class means.
struct landmark_scores {
    landmark_map map;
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
};

} // namespace starling::graphml::detail
