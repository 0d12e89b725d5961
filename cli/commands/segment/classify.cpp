#include "commands/segment/classify.hpp"

#include <starling/support/notes.hpp>

#include <graphml/graphml.hpp>

#include <algorithm>
#include <concepts>
#include <iostream>
#include <set>
#include <utility>
#include <vector>

namespace starling::cli {
namespace {

using Eigen::Index;
using support::concat;
namespace inner = graphml::detail;

/// Some rows that have data, as the file has them.
Eigen::ArrayXXf some_rows(const scene& s) {
    const row_matrix<float>& x = s.features;
    std::vector<Index> rows;
    for (Index i = 0; i < x.rows(); i += inner::has_data(x, i) ? 1 + x.rows() / 2003 : 1) {
        if (inner::has_data(x, i)) rows.push_back(i);
    }
    return x(rows, Eigen::seqN(0, x.cols())).rowwise() + s.origin.cast<float>();
}

/// A narrow table whose columns differ much in size holds different quantities.
bool has_mixed_units(const scene& s) {
    if (s.lengths.size() > 1 || s.features.cols() > 32) return false;
    const Eigen::ArrayXf sizes = some_rows(s).abs().colwise().mean();
    return sizes.maxCoeff() > 30 * (sizes > 0).select(sizes, sizes.maxCoeff()).minCoeff();
}

/// Spectra are many numbers, nearly all positive, whose scale is mostly the light's.
bool looks_like_spectra(const scene& s) {
    const Eigen::ArrayXXf x = some_rows(s);
    return x.cols() >= 4 && 5 * (x < 0).count() <= x.size() && !has_mixed_units(s);
}

/// Refuses what the library would, in the program's own terms.
void require_data(const segment_request& request, const row_matrix<float>& x, const Eigen::VectorXi& labels) {
    Index points = 0;
    Index labelled = 0;
    for (Index i = 0; i < x.rows(); ++i) {
        points += inner::has_data(x, i) ? 1 : 0;
        labelled += inner::has_data(x, i) && labels[i] != graphml::unlabeled ? 1 : 0;
    }
    const char* const cause = " has data: each is zero, or has a band that is NaN, infinite or ignored";
    if (points == 0) throw file_error(concat(request.inputs[0], ": no point", cause));
    if (labelled == 0 && !request.classes)
        throw file_error(
            concat(request.labels.empty() ? request.inputs[0] : request.labels, ": no labelled point", cause));
}

/// Changes the features as asked, and returns whether they are to be compared by direction.
bool prepare(const segment_request& request, scene& s, const Eigen::VectorXi& labels) {
    const shape& lengths = s.lengths;
    require_data(request, s.features, labels);
    if (request.patch) {
        const auto height = static_cast<Index>(lengths[lengths.size() - 2]);
        const auto width = static_cast<Index>(lengths.back());
        inner::require_images("--patch", s.features.rows(), height, width, *request.patch);
        inner::average_patches(s.features, height, width, *request.patch);
    }
    if (request.standardize) {
        inner::standardize_columns(s.features);
        s.origin.setZero();
    }
    const bool by_direction =
        request.kernel.empty() ? !request.standardize && looks_like_spectra(s) : request.kernel == "cosine";
    if (by_direction && !s.origin.isZero(0)) { // directions are from the true 0
        s.features.rowwise() += s.origin.cast<float>();
        s.origin.setZero();
    }
    return by_direction;
}

template <graphml::basis Basis>
graphml::result run_on(const Basis& basis, const segment_request& r, row_matrix<float>& features,
                       const Eigen::VectorXi& labels) {
    const auto scheme = r.method == "explicit-mbo" ? graphml::scheme::explicit_steps : graphml::scheme::implicit_steps;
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
        return run_on(graphml::nystrom(features, kernel, {landmarks, r.seed, r.threads, !r.quiet}), r, features,
                      labels);
    }
    const graphml::knn_graph_options usual;
    const int eigenvectors = r.method == "poisson" ? 0 : r.eigenvectors.value_or(usual.eigenvectors);
    const graphml::knn_graph graph(features, kernel,
                                   {r.neighbors.value_or(usual.neighbors), eigenvectors, r.seed, r.threads, !r.quiet});
    if (!graph.converged()) support::note("the graph's eigenvectors did not converge; more --neighbors would help");
    if (graph.components() > 1 && !r.classes) {
        support::note("the graph has ", graph.components(),
                      " separate parts, and one without a label stays 0; more --neighbors would join them");
    }
    return run_on(graph, r, features, labels);
}

void note_lost_classes(const Eigen::VectorXi& labels, const legend& classes, const graphml::result& found) {
    std::set<int> lost(labels.begin(), labels.end());
    lost.erase(graphml::unlabeled);
    for (const int label : found.classes) lost.erase(label);
    for (const int label : lost)
        support::note("class ", classes.title_of(label + 1),
                      " is left out: it is labelled only where there is no data");
}

} // namespace

graphml::result classify(const segment_request& request, scene points, const label_map& given) {
    const Eigen::VectorXi labels = given.numbers.array() - 1;
    row_matrix<float>& x = points.features;
    const bool by_direction = prepare(request, points, labels);
    const Index bands = x.cols();
    const bool mixed = has_mixed_units(points);
    bool learned = false;
    if (!request.classes && !request.uses_graph() && !request.fixed_metric && !request.width) {
        const graphml::learned_metric_options options{request.seed, request.threads};
        const auto metric = by_direction ? graphml::learned_metric(x, labels, options)
                                         : graphml::learned_metric(x, labels, graphml::gaussian{}, options);
        learned = metric.helps();
        if (learned) x = metric(std::move(x));
    }
    const double width = request.width.value_or(0);
    graphml::result found = by_direction && !learned ? run_with(graphml::cosine{width}, request, x, labels)
                                                     : run_with(graphml::gaussian{width}, request, x, labels);
    note_lost_classes(labels, given.classes, found);
    if (request.quiet) return found;
    if (mixed && !learned) support::note("the columns differ much in size; if their units differ, pass --standardize");
    std::set<int> present(found.labels.begin(), found.labels.end());
    present.erase(graphml::unlabeled);
    std::cerr << "points: " << text_of(points.lengths) << ", bands: " << bands
              << ", labels: " << (labels.array() != graphml::unlabeled).count()
              << ", kernel: " << (by_direction ? "cosine" : "gaussian") << (learned ? " with a learned metric" : "")
              << "\nclasses: " << present.size()
              << ", points left at 0: " << (found.labels.array() == graphml::unlabeled).count()
              << ", rounds: " << found.rounds << (found.converged ? "\n" : " (the limit)\n");
    return found;
}

} // namespace starling::cli
