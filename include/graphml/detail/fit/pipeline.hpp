#pragma once

#include <graphml/detail/bases/neighbor_graph.hpp>
#include <graphml/detail/fit/method_choice.hpp>
#include <graphml/detail/fit/model_data.hpp>
#include <graphml/detail/fit/preparation.hpp>
#include <graphml/detail/fit/steps.hpp>
#include <graphml/detail/input/feature_rows.hpp>
#include <graphml/fit.hpp>
#include <graphml/nystrom.hpp>
#include <starling/detail/linalg/dense.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <variant>

namespace starling::graphml::detail {

/// The choices that need no look at the data. Refuses settings that contradict each other.
template <lazy = void>
fit_choices checked_choices(const feature_view& features, bool has_labels, const fit_options& options) {
    constexpr std::string_view call = fit_call;
    fit_choices choices{.patch = options.patch.value_or(1),
                        .method = options.method.value_or(method_kind::mbo),
                        .landmarks = options.landmarks.value_or(nystrom_options{}.landmarks)};
    const bool by_poisson = choices.method == method_kind::poisson;
    choices.basis = options.basis.value_or(by_poisson ? basis_kind::graph : basis_kind::nystrom);
    const bool on_graph = choices.basis == basis_kind::graph;

    require(features.rows > 0, call, ": there are no points");
    if (!has_labels) require_between(call, "classes", options.classes, 1, max_classes);
    require_setting(!has_labels || options.classes == 0, call, "classes", options.classes,
                    ", but there are labels; leave out one or the other");
    require_setting(!by_poisson || (has_labels && on_graph), call, "method", "poisson",
                    " needs labels, and the graph as its basis");
    const auto require_unset = [&](bool unused, std::string_view setting, std::optional<int> value, const char* why) {
        require_setting(!unused || !value, call, setting, value.value_or(0), why);
    };
    require_unset(on_graph, "landmarks", options.landmarks, ", but the neighbour graph has none");
    require_unset(!on_graph, "neighbors", options.neighbors, " needs the graph as the basis");
    require_unset(!on_graph, "eigenvectors", options.eigenvectors, " needs the graph as the basis");
    require_unset(by_poisson, "eigenvectors", options.eigenvectors, ", but Poisson learning uses none");
    require_patch_size(call, "patch", choices.patch);
    require_setting(choices.patch == 1 || !options.image.empty(), call, "patch", choices.patch,
                    " needs the points' shape; give it as `image`");
    if (!options.image.empty()) require_images(call, features.rows, options.image);
    const Index origins = options.origin.size();
    require(origins == 0 || (origins == features.columns && is_finite(options.origin.data(), origins)), call,
            ": the origin has ", origins, " numbers; give a finite one for each of the ", features.columns, " columns");
    return choices;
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

/// An iteration that has not converged is no result. The MBO schemes have one after every round.
inline void require_converged(const basis_factors& basis, const result& found, method_kind method) {
    require(basis.converged, fit_call,
            ": the graph's eigenvectors did not converge; use more neighbors, or the Nystrom basis");
    require(found.converged || method != method_kind::poisson, fit_call,
            ": Poisson learning did not converge; use more neighbors, or another method");
}

/// The neighbour graph's cost grows faster than its points, so `fit` does not choose one of more than these.
inline constexpr Index most_graph_points = 10'000;

/// The given labels, with those that the neighbour graph gives a sample of the other points.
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
    require_converged(*basis, found, choices.method);
    labels(rows) = found.labels;
    return labels;
}

template <lazy>
fit_result run_fit(const feature_view& features, row_matrix<float> owned, const Eigen::VectorXi* labels,
                   const fit_options& options) {
    fit_choices choices = checked_choices(features, labels != nullptr, options);
    const run_context run = context_of(fit_call, options);
    require(labels == nullptr ||
                std::count(labels->data(), labels->data() + labels->size(), unlabeled) < labels->size(),
            run.call, ": no point has a label; label some, or leave the labels out and give `classes`");
    working_features x{features, std::move(owned)};
    fit_result out;
    const auto data = std::make_shared<model_data>();
    data->columns = features.columns;
    data->steps = prepare(x, labels, options, choices, out.mixed_units, run);

    // A graph that was not asked for hands its labels on to the Nystrom basis if it would be too large, or if it has
    // left some of its components without any.
    const bool graph_asked_for = choices.basis == basis_kind::graph;
    Eigen::VectorXi from_graph;
    const auto hand_on = [&](Eigen::VectorXi found) {
        from_graph = std::move(found);
        labels = &from_graph;
        choices.basis = basis_kind::nystrom;
        choices.method = method_kind::mbo;
        choices.started_on_graph = true;
    };
    shared_factors basis;
    last_round last;
    const auto run_chosen = [&] {
        basis = build_basis(x.view, choices, options);
        if (labels != nullptr && choices.basis == basis_kind::nystrom) x = {}; // nothing reads the features again
        static_cast<result&>(out) = classify(*basis, x.view, labels, choices.method, options, last);
        require_converged(*basis, out, choices.method);
    };
    if (labels != nullptr) {
        const feature_rows rows(x.view, choices.kernel != kernel_kind::gaussian && !choices.learned_metric, run);
        choose_method(x.view, rows.with_data(), *labels, options, choices);
        if (choices.basis == basis_kind::graph && !graph_asked_for && rows.with_data().size() > most_graph_points)
            hand_on(labels_from_sample(x.view, rows.with_data(), *labels, choices, options));
    }
    run_chosen();
    if (choices.basis == basis_kind::graph && !graph_asked_for &&
        (out.labels(basis->points).array() == unlabeled).any()) {
        hand_on(out.labels);
        run_chosen();
    }
    out.components = basis->component_count();
    data->classes = out.classes;
    if (choices.basis == basis_kind::graph) {
        data->scorer = scores_of_graph(*basis, x.view, out, run);
    } else {
        data->scorer = landmark_scores{*basis->landmarks, dense::product(basis->mixing, last.diffused), last.means};
    }
    out.model = model({choices, data->columns, data->classes, bytes_of(*data)}, data);
    return out;
}

} // namespace starling::graphml::detail
