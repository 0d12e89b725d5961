#pragma once

#include <graphml/classifiers/mbo.hpp>
#include <graphml/classifiers/mumford_shah.hpp>
#include <graphml/classifiers/poisson.hpp>
#include <graphml/detail/classifiers/class_means.hpp>
#include <graphml/fit.hpp>
#include <graphml/knn_graph.hpp>
#include <graphml/nystrom.hpp>

#include <Eigen/Core>

// The basis and the classifier that some choices name.
namespace starling::graphml::detail {

inline any_kernel kernel_of(const fit_choices& choices, const fit_options& options) {
    const bool unit_length = choices.kernel != kernel_kind::gaussian && !choices.learned_metric;
    return {.unit_length = unit_length,
            .width = options.width.value_or(0),
            .length_power = unit_length && choices.kernel == kernel_kind::tempered_cosine ? tempered_power : 0};
}

template <lazy = void>
shared_factors build_basis(const feature_view& features, const fit_choices& choices, const fit_options& options) {
    const any_kernel kernel = kernel_of(choices, options);
    if (choices.basis == basis_kind::nystrom) {
        const kmeans_landmarks policy;
        return build_nystrom(features, kernel, with_context(policy),
                             {choices.landmarks, options.seed, options.threads, options.progress, options.stop});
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

} // namespace starling::graphml::detail
