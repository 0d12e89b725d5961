#pragma once

#include <graphml/classifiers/mbo.hpp>
#include <graphml/classifiers/mumford_shah.hpp>
#include <graphml/classifiers/poisson.hpp>
#include <graphml/detail/bases/neighbor_graph.hpp>
#include <graphml/detail/fit/model_data.hpp>
#include <graphml/detail/fit/preparation.hpp>
#include <graphml/detail/input/feature_rows.hpp>
#include <graphml/fit.hpp>
#include <graphml/knn_graph.hpp>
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
                        .scaling = options.scaling.value_or(scaling_kind::none),
                        .method = options.method.value_or(method_kind::mbo)};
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

template <lazy = void>
shared_factors build_basis(const feature_view& features, const fit_choices& choices, const fit_options& options) {
    const any_kernel kernel{choices.kernel == kernel_kind::cosine && !choices.learned_metric,
                            options.width.value_or(0)};
    if (choices.basis == basis_kind::nystrom) {
        const kmeans_landmarks policy;
        return build_nystrom(features, kernel, with_context(policy),
                             {options.landmarks.value_or(nystrom_options{}.landmarks), options.seed, options.threads,
                              options.progress, options.stop});
    }
    const knn_graph_options usual;
    const int count = choices.method == method_kind::poisson ? 0 : options.eigenvectors.value_or(usual.eigenvectors);
    return build_knn_graph(features, kernel,
                           {options.neighbors.value_or(usual.neighbors), count, options.seed, options.threads,
                            options.progress, options.stop});
}

/// Leaves in `last` what gives the scores, but for Poisson learning.
template <lazy = void>
result classify(const basis_factors& basis, const feature_view& features, const Eigen::VectorXi* labels,
                method_kind method, const fit_options& options, last_round& last) {
    const auto with_common = [&](auto own) {
        own.threads = options.threads;
        own.progress = options.progress;
        own.stop = options.stop;
        return own;
    };
    const scheme steps = method == method_kind::explicit_mbo ? scheme::explicit_steps : scheme::implicit_steps;
    if (labels == nullptr) {
        const mumford_shah_options own{.classes = options.classes, .scheme = steps, .seed = options.seed};
        return run_mumford_shah(basis, features, with_common(own), last);
    }
    if (method == method_kind::poisson) return run_poisson(basis, *labels, with_common(poisson_options{}));
    result found = run_mbo(basis, *labels, with_common(mbo_options{.scheme = steps, .seed = options.seed}));
    last.diffused = found.coefficients;
    return found;
}

/// The graph's points with their scores and labels, in the order of the features.
template <lazy = void>
neighbor_scores scores_of_graph(const basis_factors& basis, const feature_view& features, const result& found,
                                const run_context& run) {
    const neighbor_weights& weights = basis.graph->weights;
    const feature_rows rows(features, weights.coordinates.unit_length, run);
    const row_list& points = rows.with_data();
    neighbor_scores model{weights, rows.gather(points, weights.coordinates, run),
                          row_matrix<float>(points.size(), found.classes.size()), Eigen::VectorXi(points.size())};
    for (Index i = 0; i < points.size(); ++i) {
        std::copy_n(&found.scores(points[i], 0), found.classes.size(), &model.scores(i, 0));
        model.labels[i] = found.labels[points[i]];
    }
    return model;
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

    const shared_factors basis = build_basis(x.view, choices, options);
    out.components = basis->component_count();
    out.basis_converged = basis->converged;
    if (labels != nullptr && choices.basis == basis_kind::nystrom) x = {}; // nothing reads the features again

    last_round last;
    static_cast<result&>(out) = classify(*basis, x.view, labels, choices.method, options, last);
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
