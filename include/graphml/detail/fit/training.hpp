#pragma once

#include <graphml/detail/bases/neighbor_graph.hpp>
#include <graphml/detail/fit/method_choice.hpp>
#include <graphml/detail/fit/model_data.hpp>
#include <graphml/detail/fit/preparation.hpp>
#include <graphml/detail/fit/steps.hpp>
#include <graphml/detail/input/feature_rows.hpp>
#include <graphml/fit.hpp>
#include <starling/detail/linalg/dense.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cstdint>
#include <utility>

// Learns a model of single points, which knows nothing of their place.
namespace starling::graphml::detail {

/// With place, a first model serves to choose the range and to find pseudo-labels, and a second learns from those.
enum class training_stage : std::uint8_t { only, first, second };

struct trained_model {
    model_data model;
    fit_choices choices;
    working_features x;    ///< as the basis saw them
    fit_result found;      ///< for those points, without a model
    bool is_draft = false; ///< it has fewer landmarks than its choices say
};

/// The choices before any look at the data.
inline fit_choices first_choices(const fit_options& options) {
    const method_kind method = options.method.value_or(method_kind::mbo);
    return {.clusters = options.classes > 0,
            .patch = options.patch.value_or(1),
            .basis = options.basis.value_or(method == method_kind::poisson ? basis_kind::graph : basis_kind::nystrom),
            .method = method,
            .landmarks = options.landmarks.value_or(nystrom_options{}.landmarks)};
}

/// The graph's distinct points with their scores and labels, in the order of the features.
template <lazy = void>
neighbor_scores scores_of_graph(const basis_factors& basis, const feature_view& features, const result& found,
                                const run_context& run) {
    const neighbor_weights& weights = basis.graph->weights;
    const feature_rows rows(features, weights.coordinates.unit_length, run);
    const row_list& points = basis.graph->distinct;
    neighbor_scores model{weights, rows.gather(points, weights.coordinates, run),
                          row_matrix<float>(points.size(), found.classes.size()), Eigen::VectorXi(points.size())};
    for (Index i = 0; i < points.size(); ++i) {
        std::copy_n(&found.scores(points[i], 0), found.classes.size(), &model.scores(i, 0));
        model.labels[i] = found.labels[points[i]];
    }
    return model;
}

/// The last round's scores as a function of a point's weights to the landmarks.
template <lazy = void>
landmark_scores scores_of_landmarks(const basis_factors& basis, const last_round& last) {
    const landmark_map& map = *basis.landmarks;
    Eigen::MatrixXd both(map.inverse.cols(), last.diffused.cols() + 1);
    both << dense::product(basis.mixing, last.diffused), map.column_sums.cast<double>();
    return {map.coordinates, map.landmarks, dense::product(map.inverse, both), last.means};
}

/// Eigenvectors and Poisson's equation are of no use half solved. The MBO schemes have a result after every round.
inline bool is_solved(const basis_factors& basis, const result& found, method_kind method) {
    return basis.converged && (found.converged || method != method_kind::poisson);
}

/// The given labels, with those that the neighbour graph gives a sample of the other points, if it is solved.
template <lazy = void>
Eigen::VectorXi labels_from_sample(const feature_view& features, const row_list& with_data, Eigen::VectorXi labels,
                                   const fit_choices& choices, const fit_options& options) {
    random_stream random(options.seed);
    const row_list rows = sample_with_labels(with_data, labels, most_graph_points / 2, most_graph_points, random);
    const row_matrix<float> points = copy_of_rows(features, rows);
    const feature_view sample = view_of(fit_call, points);
    const Eigen::VectorXi given = labels(rows);
    const shared_factors basis = build_basis(sample, choices, options);
    last_round unused;
    const result found = classify(*basis, sample, &given, choices.method, options, unused);
    if (is_solved(*basis, found, choices.method)) labels(rows) = found.labels;
    return labels;
}

/// `labels` is null if there are none. `origin` has been taken from the features, or is empty.
template <lazy = void>
trained_model train(const feature_view& features, const Eigen::VectorXd& origin, const Eigen::VectorXi* labels,
                    const fit_options& options, const run_context& run, training_stage stage = training_stage::only) {
    trained_model t{.model = {}, .choices = first_choices(options), .x = {features}, .found = {}};
    fit_choices& choices = t.choices;
    t.model.columns = features.columns;
    const metric_use use = stage == training_stage::second ? metric_use::unless_worse : metric_use::if_better;
    const column_statistics seen = statistics_of(features, origin, options.image.empty());
    t.model.steps = prepare(t.x, origin, labels, options, use, choices, seen, run);

    // A graph that was not asked for gives way to the Nystrom basis if it would be too large, has left some of its
    // components without a label, or was not solved. What it has found are then pseudo-labels.
    const bool graph_asked_for = choices.basis == basis_kind::graph;
    Eigen::VectorXi pseudo_labels;
    const auto leave_graph = [&](Eigen::VectorXi found) {
        choices.self_trained = found != *labels;
        pseudo_labels = std::move(found);
        labels = &pseudo_labels;
        choices.basis = basis_kind::nystrom;
        choices.method = method_kind::mbo;
    };
    shared_factors basis;
    last_round last;
    const auto run_chosen = [&] {
        fit_choices built = choices;
        if (t.is_draft) built.landmarks = nystrom_options{}.landmarks;
        basis = build_basis(t.x.view, built, options);
        static_cast<result&>(t.found) = classify(*basis, t.x.view, labels, choices.method, options, last);
        return is_solved(*basis, t.found, choices.method);
    };
    const auto chose_graph = [&] { return choices.basis == basis_kind::graph && !graph_asked_for; };
    if (labels != nullptr) {
        const feature_rows rows(t.x.view, kernel_of(choices, options).unit_length, run);
        choose_method(t.x.view, rows.with_data(), *labels, seen, options, choices);
        t.is_draft = stage == training_stage::first && choices.basis == basis_kind::nystrom &&
                     choices.landmarks > first_choices(options).landmarks;
        if (chose_graph() && rows.with_data().size() > most_graph_points)
            leave_graph(labels_from_sample(t.x.view, rows.with_data(), *labels, choices, options));
    }
    bool solved = run_chosen();
    if (chose_graph() && (!solved || (t.found.labels(basis->points).array() == unlabeled).any())) {
        leave_graph(solved ? t.found.labels : *labels);
        solved = run_chosen();
    }
    require(solved, fit_call, basis->converged ? ": Poisson learning" : ": the graph's eigenvectors",
            " did not converge; use more neighbors, or the Nystrom basis");
    t.found.components = basis->component_count();
    t.model.classes = t.found.classes;
    if (choices.basis == basis_kind::graph) {
        t.model.scorer = scores_of_graph(*basis, t.x.view, t.found, run);
    } else {
        t.model.scorer = scores_of_landmarks(*basis, last);
    }
    return t;
}

} // namespace starling::graphml::detail
