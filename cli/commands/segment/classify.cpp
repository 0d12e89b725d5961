#include "commands/segment/classify.hpp"

#include <graphml/fit.hpp>
#include <starling/support/notes.hpp>

#include <cmath>
#include <iostream>
#include <optional>
#include <set>
#include <string>
#include <utility>

namespace starling::cli {
namespace {

using Eigen::Index;
using support::concat;

/// Refuses what the library would, as a fault of the files.
void require_data(const segment_request& request, const row_matrix<float>& x, const Eigen::VectorXi& labels) {
    bool any = false;
    for (Index i = 0; i < x.rows(); ++i) {
        if (std::isnan(x(i, 0))) continue;
        if (request.classes || labels[i] != graphml::unlabeled) return;
        any = true;
    }
    const std::string& file = any && !request.labels.empty() ? request.labels : request.inputs[0];
    throw file_error(concat(file, any ? ": no labelled point" : ": no point",
                            " has data: each is zero, or has a band that is NaN, infinite or ignored"));
}

template <graphml::named_kind Kind>
std::optional<Kind> kind_if_given(const std::string& name) {
    return name.empty() ? std::nullopt : std::optional(graphml::kind_named<Kind>(name));
}

std::optional<graphml::scaling_kind> scaling_if_given(std::optional<bool> standardize) {
    if (!standardize) return std::nullopt;
    return *standardize ? graphml::scaling_kind::standardize : graphml::scaling_kind::none;
}

graphml::fit_options fit_options_of(const segment_request& r, const scene& s) {
    const auto from_end = [&](std::size_t n) { return static_cast<Index>(s.lengths[s.lengths.size() - n]); };
    return {.classes = r.classes.value_or(0),
            .image = s.lengths.size() > 1 ? graphml::image_shape{from_end(2), from_end(1)} : graphml::image_shape{},
            .origin = s.origin,
            .patch = r.patch,
            .scaling = scaling_if_given(r.standardize),
            .kernel = kind_if_given<graphml::kernel_kind>(r.kernel),
            .width = r.width,
            .learn_metric = !r.fixed_metric,
            .basis = kind_if_given<graphml::basis_kind>(r.basis),
            .landmarks = r.landmarks,
            .neighbors = r.neighbors,
            .eigenvectors = r.eigenvectors,
            .method = kind_if_given<graphml::method_kind>(r.method),
            .seed = r.seed,
            .threads = r.threads,
            .progress = !r.quiet};
}

std::set<int> classes_among(const Eigen::VectorXi& labels) {
    std::set<int> classes(labels.begin(), labels.end());
    classes.erase(graphml::unlabeled);
    return classes;
}

void note_doubts(const segment_request& request, const graphml::fit_result& found, const Eigen::VectorXi& labels,
                 const legend& classes) {
    if (found.components > 1 && request.uses_graph() && !request.classes) {
        support::note("the graph has ", found.components,
                      " separate parts, and one without a label stays 0; more --neighbors would join them");
    }
    std::set<int> lost = classes_among(labels);
    for (const int label : found.classes) lost.erase(label);
    for (const int label : lost)
        support::note("class ", classes.title_of(label + 1),
                      " is left out: it is labelled only where there is no data");
    if (found.mixed_units && !request.quiet)
        support::note("the columns differ much in size; if their units differ, pass --standardize");
}

void print_fit_summary(const graphml::fit_result& found, const shape& lengths, const Eigen::VectorXi& labels) {
    const graphml::fit_choices& chosen = found.model.choices();
    std::cerr << "points: " << text_of(lengths) << ", bands: " << found.model.columns()
              << ", labels: " << (labels.array() != graphml::unlabeled).count()
              << ", kernel: " << name_of(chosen.kernel) << (chosen.learned_metric ? " with a learned metric" : "")
              << ", scaling: " << name_of(chosen.scaling) << "\nbasis: " << name_of(chosen.basis)
              << (chosen.basis == graphml::basis_kind::nystrom ? concat(" with ", chosen.landmarks, " landmarks") : "")
              << (chosen.started_on_graph ? ", from the graph's labels" : "") << ", method: " << name_of(chosen.method)
              << "\nclasses: " << classes_among(found.labels).size()
              << ", points left at 0: " << (found.labels.array() == graphml::unlabeled).count()
              << ", rounds: " << found.rounds << (found.converged ? "\n" : " (the limit)\n");
}

} // namespace

graphml::result classify(const segment_request& request, scene points, const label_map& given) {
    const Eigen::VectorXi labels = given.numbers.array() - 1;
    require_data(request, points.features, labels);
    const graphml::fit_options options = fit_options_of(request, points);
    graphml::fit_result found = request.classes ? graphml::fit(std::move(points.features), options)
                                                : graphml::fit(std::move(points.features), labels, options);
    note_doubts(request, found, labels, given.classes);
    if (!request.quiet) print_fit_summary(found, points.lengths, labels);
    return std::move(static_cast<graphml::result&>(found));
}

} // namespace starling::cli
