#include "commands/segment/classify.hpp"

#include <graphml/graphml.hpp>

#include <algorithm>
#include <concepts>
#include <iostream>
#include <set>
#include <utility>

namespace starling::cli {
namespace {

using detail::concat;
using Eigen::Index;
namespace inner = graphml::detail;

/// Spectra are many numbers, nearly all positive, whose scale is mostly the light's.
bool looks_like_spectra(const row_matrix<float>& x) {
    Index negative = 0;
    Index all = 0;
    for (Index i = 0; i < x.rows(); i += 1 + x.rows() / 10'007) {
        negative += (x.row(i).array() < 0).count();
        all += inner::has_data(x, i) ? x.cols() : 0;
    }
    return x.cols() >= 4 && 5 * negative <= all;
}

/// Changes the features as asked, and returns whether they are to be compared by direction.
bool prepare(const segment_request& request, scene& s) {
    const shape& lengths = s.lengths;
    const bool zero_is_a_value = s.is_picture || (lengths.size() == 1 && s.features.cols() < 4);
    inner::mark_no_data(s.features, !zero_is_a_value);
    if (request.patch) {
        const auto height = static_cast<Index>(lengths[lengths.size() - 2]);
        const auto width = static_cast<Index>(lengths.back());
        inner::require_images("--patch", s.features.rows(), height, width, *request.patch);
        inner::average_patches(s.features, height, width, *request.patch);
    }
    if (request.standardize) inner::standardize_columns(s.features);
    return request.kernel.empty() ? !request.standardize && looks_like_spectra(s.features) : request.kernel == "cosine";
}

template <graphml::basis Basis>
graphml::result run_on(const Basis& basis, const segment_request& r, row_matrix<float>& features,
                       const Eigen::VectorXi& labels) {
    const auto scheme = r.method == "explicit" ? graphml::scheme::explicit_steps : graphml::scheme::implicit_steps;
    if (r.classes) {
        return graphml::mumford_shah(
            basis, features,
            {.classes = *r.classes, .scheme = scheme, .seed = r.seed, .threads = r.threads, .progress = !r.quiet});
    }
    features = {};
    if constexpr (std::same_as<Basis, graphml::knn_graph>) {
        if (r.method == "poisson") return graphml::poisson(basis, labels, {.threads = r.threads, .progress = !r.quiet});
    }
    return graphml::mbo(basis, labels, {.scheme = scheme, .seed = r.seed, .threads = r.threads, .progress = !r.quiet});
}

template <graphml::kernel Kernel>
graphml::result run_with(const Kernel& kernel, const segment_request& r, row_matrix<float>& features,
                         const Eigen::VectorXi& labels) {
    if (!r.uses_graph()) {
        const int landmarks = r.landmarks.value_or(graphml::nystrom_options{}.landmarks);
        return run_on(graphml::nystrom(features, {landmarks, r.seed, r.threads, !r.quiet}, kernel), r, features,
                      labels);
    }
    const graphml::knn_graph_options usual;
    const int eigenvectors = r.method == "poisson" ? 0 : r.eigenvectors.value_or(usual.eigenvectors);
    const graphml::knn_graph graph(
        features, {r.neighbors.value_or(usual.neighbors), eigenvectors, r.seed, r.threads, !r.quiet}, kernel);
    if (!graph.converged()) std::cerr << "the graph's eigenvectors did not converge; more --neighbors would help\n";
    if (graph.components() > 1 && !r.classes) {
        std::cerr << "the graph has " << graph.components()
                  << " separate parts, and one without a label stays 0; more --neighbors would join them\n";
    }
    return run_on(graph, r, features, labels);
}

void note_lost_classes(const Eigen::VectorXi& labels, const graphml::result& found) {
    std::set<int> lost(labels.begin(), labels.end());
    lost.erase(graphml::unlabeled);
    for (const int label : found.classes) lost.erase(label);
    for (const int label : lost)
        std::cerr << "class " << label + 1 << " is left out: it is labelled only where there is no data\n";
}

} // namespace

graphml::result classify(const segment_request& request, scene points, const Eigen::VectorXi& labels) {
    row_matrix<float>& x = points.features;
    const bool by_direction = prepare(request, points);
    std::string summary = concat(text_of(points.lengths), " points, ", x.cols(), " bands, ",
                                 by_direction ? "cosine" : "gaussian", " kernel");
    bool learned = false;
    if (!request.classes && !request.uses_graph() && !request.fixed_metric && !request.width) {
        const graphml::learned_metric_options options{request.seed, request.threads};
        const auto metric = by_direction ? graphml::learned_metric(x, labels, options)
                                         : graphml::learned_metric(x, labels, options, graphml::gaussian{});
        learned = metric.helps();
        if (learned) x = metric(std::move(x));
    }
    const double width = request.width.value_or(0);
    graphml::result found = by_direction && !learned ? run_with(graphml::cosine{width}, request, x, labels)
                                                     : run_with(graphml::gaussian{width}, request, x, labels);
    note_lost_classes(labels, found);
    if (!request.quiet) {
        std::cerr << summary << (learned ? " with a learned metric: " : ": ") << found.classes.size()
                  << " classes after " << found.rounds << (found.converged ? " rounds, " : " rounds (the limit), ")
                  << (found.labels.array() == graphml::unlabeled).count() << " points without one\n";
    }
    return found;
}

} // namespace starling::cli
