#pragma once

#include <graphml/detail/fit/column_statistics.hpp>
#include <graphml/detail/fit/steps.hpp>
#include <graphml/detail/input/feature_rows.hpp>
#include <graphml/detail/input/row_copier.hpp>
#include <graphml/detail/scoring/held_out.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

// Chooses the basis, the classifier and the number of landmarks, by cross-validation on a sample.
namespace starling::graphml::detail {

/// The neighbour graph's cost grows faster than its points, so `fit` does not choose one of more than these.
inline constexpr Index most_graph_points = 10'000;

/// Some labelled points, and others at random.
struct validation_sample {
    static constexpr int folds = 4;

    row_matrix<float> points;
    Eigen::VectorXi labels;
    row_list held_out; ///< those whose class has another label, class by class. Fold f has every fourth, from f on
    Index labels_per_class = 0;
};

/// Up to `most_labels` labelled rows, and unlabelled ones up to `size` in all, from the lowest.
template <lazy = void>
row_list sample_with_labels(const row_list& with_data, const Eigen::VectorXi& labels, Index most_labels, Index size,
                            random_stream& random) {
    std::vector<int> labeled;
    std::vector<int> others;
    for (const int row : sample_of(with_data, with_data.size(), random))
        (labels[row] != unlabeled ? labeled : others).push_back(row);
    const Index kept = std::min(std::ssize(labeled), most_labels);
    row_list sample(kept + std::clamp<Index>(size - kept, 0, std::ssize(others)));
    std::copy_n(others.begin(), sample.size() - kept, std::copy_n(labeled.begin(), kept, sample.data()));
    std::sort(sample.begin(), sample.end());
    return sample;
}

template <lazy = void>
validation_sample draw_validation_sample(const feature_view& features, const row_list& with_data,
                                         const Eigen::VectorXi& labels, std::uint64_t seed) {
    random_stream random(seed);
    const row_list rows = sample_with_labels(with_data, labels, 2000, 5000, random);
    validation_sample sample{copy_of_rows(features, rows), labels(rows), {}};
    std::map<int, std::vector<int>> by_class;
    const row_list all = row_list::LinSpaced(rows.size(), 0, static_cast<int>(rows.size()) - 1);
    for (const int row : sample_of(all, all.size(), random)) {
        if (sample.labels[row] != unlabeled) by_class[sample.labels[row]].push_back(row);
    }
    std::vector<int> held_out;
    for (const auto& [label, members] : by_class) {
        if (members.size() > 1) held_out.insert(held_out.end(), members.begin(), members.end());
    }
    sample.held_out = row_list::Map(held_out.data(), std::ssize(held_out));
    sample.labels_per_class = (sample.labels.array() != unlabeled).count() / std::max<Index>(std::ssize(by_class), 1);
    return sample;
}

/// A candidate that does not converge finds no label.
template <lazy = void>
held_out_hits cross_validate(const validation_sample& sample, const fit_choices& candidate, fit_options options) {
    options.progress = false;
    const feature_view features = view_of(fit_call, sample.points);
    const shared_factors basis = build_basis(features, candidate, options);
    const Index size = sample.held_out.size();
    held_out_hits hits = held_out_hits::Zero(size);
    for (Index fold = 0; basis->converged && fold < std::min<Index>(validation_sample::folds, size); ++fold) {
        Eigen::VectorXi given = sample.labels;
        for (Index i = fold; i < size; i += validation_sample::folds) given[sample.held_out[i]] = unlabeled;
        last_round unused;
        const result found = classify(*basis, features, &given, candidate.method, options, unused);
        if (candidate.method == method_kind::poisson && !found.converged) continue;
        for (Index i = fold; i < size; i += validation_sample::folds)
            hits[i] = found.labels[sample.held_out[i]] == sample.labels[sample.held_out[i]] ? 1 : 0;
    }
    return hits;
}

/// With one label a class, none can be held out. MBO and Poisson learning then both fail by letting a class shrink, so
/// the one whose classes' sizes have the larger product is taken.
template <lazy = void>
bool mbo_keeps_classes_better(const validation_sample& sample, const fit_choices& on_graph, fit_options options) {
    options.progress = false;
    const feature_view features = view_of(fit_call, sample.points);
    const shared_factors basis = build_basis(features, on_graph, options);
    const auto log_product = [&](method_kind method) {
        last_round unused;
        const result found = classify(*basis, features, &sample.labels, method, options, unused);
        double sum = 0;
        for (const int label : found.classes) sum += std::log1p((found.labels.array() == label).count());
        return sum;
    };
    return basis->converged && log_product(method_kind::mbo) > log_product(method_kind::poisson);
}

/// Those that the options leave open. With few labels the graph comes first, since it is the best guess where
/// they can tell little. With many it is the Nystrom basis, which is the quickest.
inline std::vector<fit_choices> method_candidates(const fit_choices& given, bool graph_first,
                                                  const fit_options& options) {
    std::vector<fit_choices> all;
    const auto offer = [&](basis_kind basis, method_kind method) {
        if (options.basis.value_or(basis) != basis || options.method.value_or(method) != method) return;
        if (method == method_kind::poisson && options.eigenvectors) return;
        fit_choices& added = all.emplace_back(given);
        added.basis = basis;
        added.method = method;
    };
    if (options.landmarks || (options.width && !options.basis)) return {given};
    if (graph_first) offer(basis_kind::graph, method_kind::mbo);
    offer(basis_kind::nystrom, method_kind::mbo);
    if (!graph_first) offer(basis_kind::graph, method_kind::mbo);
    offer(basis_kind::graph, method_kind::poisson);
    return all.empty() ? std::vector{given} : all;
}

/// More landmarks pay where there are labels enough to fit them, and mistakes left to mend.
inline int landmarks_for(Index labels, const held_out_hits& hits) {
    const Index usual = nystrom_options{}.landmarks;
    if (hits.sum() >= 0.98 * static_cast<double>(hits.size())) return static_cast<int>(usual);
    return static_cast<int>(std::clamp<Index>(labels / 2, usual, 1000));
}

/// Sets the basis, the method and the landmarks of `choices`, as far as the options leave them open.
template <lazy = void>
void choose_method(const feature_view& features, const row_list& with_data, const Eigen::VectorXi& labels,
                   const column_statistics& seen, const fit_options& options, fit_choices& choices) {
    const bool landmarks_open = !options.landmarks && choices.basis == basis_kind::nystrom;
    const Index given = labels.size() - (labels.array() == unlabeled).count();
    const bool many_labels = landmarks_open && given > 2 * Index{choices.landmarks};
    if (with_data.size() < 2 || (method_candidates(choices, true, options).size() == 1 && !many_labels)) return;
    const validation_sample sample = draw_validation_sample(features, with_data, labels, options.seed);
    // Mixed pixels and patches blend the classes, which joins them in the neighbour graph.
    const bool graph_first = sample.labels_per_class < few_labels && choices.patch == 1 && !seen.hyperspectral;
    const std::vector<fit_choices> candidates = method_candidates(choices, graph_first, options);
    choices = candidates.front();
    if (sample.held_out.size() == 0) {
        if (graph_first && candidates.back().method == method_kind::poisson &&
            (choices.basis != basis_kind::graph || !mbo_keeps_classes_better(sample, choices, options)))
            choices = candidates.back();
        return;
    }
    std::vector<held_out_hits> hits(candidates.size());
    const auto validate = [&](std::size_t i, const fit_options& settings) -> const held_out_hits& {
        if (hits[i].size() == 0) hits[i] = cross_validate(sample, candidates[i], settings);
        return hits[i];
    };
    if (graph_first && with_data.size() > most_graph_points && sample.held_out.size() >= 40) {
        // Such a graph would only give the Nystrom basis pseudo-labels, and that needs none if it misses no label.
        const auto quick = std::ranges::find(candidates, basis_kind::nystrom, &fit_choices::basis);
        if (quick != candidates.end() &&
            validate(static_cast<std::size_t>(quick - candidates.begin()), options).minCoeff() == 1) {
            choices = *quick;
            return;
        }
    }
    const held_out_hits& preferred = validate(0, options);
    held_out_hits best = preferred;
    double best_lead = 0;
    // A graph this small has many short parallel steps, which a busy machine makes slow. So each gets one thread.
    const std::size_t others = best.sum() < best.size() ? candidates.size() - 1 : 0;
    fit_options alone = options;
    alone.threads = 1;
    for_each_piece(others, 1, thread_count(fit_call, options.threads), [&](piece p) { validate(p.number + 1, alone); });
    for (std::size_t i = 1; i <= others; ++i) {
        const double lead = lead_of(hits[i], preferred, 0.5);
        if (lead <= best_lead) continue;
        choices = candidates[i];
        best = hits[i];
        best_lead = lead;
    }
    if (landmarks_open) choices.landmarks = landmarks_for(given, best);
}

} // namespace starling::graphml::detail
