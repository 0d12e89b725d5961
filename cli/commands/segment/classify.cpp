#include "commands/segment/classify.hpp"

#include "commands/segment/band_matching.hpp"
#include "formats/scenes/band_plan.hpp"

#include <graphml/fit.hpp>
#include <starling/support/notes.hpp>

#include <algorithm>
#include <iostream>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace starling::cli {
namespace {

using Eigen::Index;
using support::concat;

template <graphml::named_kind Kind>
std::optional<Kind> kind_if_given(const std::string& name) {
    return name.empty() ? std::nullopt : std::optional(graphml::kind_named<Kind>(name));
}

std::optional<graphml::scaling_kind> scaling_if_given(std::optional<bool> standardize) {
    if (!standardize) return std::nullopt;
    return *standardize ? graphml::scaling_kind::standardize : graphml::scaling_kind::none;
}

graphml::image_shape image_of(const scene_reader& s) {
    const grid& place = s.layout().place;
    if (s.layout().lengths.size() == 1) return {};
    return {static_cast<Index>(place.rows), static_cast<Index>(place.columns)};
}

Eigen::RowVectorXd origin_of(const scene_reader& s) {
    return Eigen::RowVectorXd::Map(s.plan().origin.data(), std::ssize(s.plan().origin));
}

/// The library counts classes from 0, with -1 for none.
graphml::point_source source_of(scene_reader& s, const class_array* labels) {
    graphml::point_source source{static_cast<Index>(s.layout().points()), static_cast<Index>(s.columns())};
    source.read = [&s](Index first, Index count) -> graphml::point_block {
        return s.read(static_cast<std::size_t>(first), static_cast<std::size_t>(count));
    };
    if (labels == nullptr) return source;
    source.labels = [labels](Index first, Index count) {
        Eigen::VectorXi some(count);
        labels->copy(static_cast<std::size_t>(first), {some.data(), static_cast<std::size_t>(count)});
        some.array() -= 1;
        return some;
    };
    return source;
}

graphml::fit_options fit_options_of(const segment_request& r, const scene_reader& s) {
    return {.classes = r.classes.value_or(0),
            .image = image_of(s),
            .origin = origin_of(s),
            .fill_values = {}, // the reader has applied them, to the numbers as stored
            .patch = r.patch,
            .spatial = r.spatial,
            .scaling = scaling_if_given(r.standardize),
            .kernel = kind_if_given<graphml::kernel_kind>(r.kernel),
            .width = r.width,
            .learn_metric = !r.fixed_metric,
            .basis = kind_if_given<graphml::basis_kind>(r.basis),
            .landmarks = r.landmarks,
            .neighbors = r.neighbors,
            .eigenvectors = r.eigenvectors,
            .method = kind_if_given<graphml::method_kind>(r.method),
            .suggest = r.suggest.value_or(0),
            .seed = r.seed,
            .threads = r.threads,
            .progress = !r.quiet};
}

void note_doubts(const segment_request& request, const graphml::fit_result& found, const label_map& labels) {
    if (found.components > 1 && request.uses_graph() && !request.classes) {
        support::note("the graph has ", found.components,
                      " separate parts, and one without a label stays 0; more --neighbors would join them");
    }
    std::set<int> lost = labels.numbers.distinct();
    for (const int label : found.classes) lost.erase(label + 1);
    for (const int number : lost)
        support::note("class ", labels.classes.title_of(number),
                      " is left out: it is labelled only where there is no data");
}

void print_choices(const segment_request& request, const graphml::model& model, const segment_input& input) {
    const graphml::fit_choices& chosen = model.choices();
    const shape& lengths = input.points.layout().lengths;
    std::cerr << "points: " << text_of(lengths) << ", bands: " << model.columns()
              << ", labels: " << input.labels.numbers.count() << ", kernel: " << name_of(chosen.kernel)
              << (chosen.learned_metric ? " with a learned metric" : "") << ", scaling: " << name_of(chosen.scaling)
              << "\nbasis: " << name_of(chosen.basis)
              << (chosen.basis == graphml::basis_kind::nystrom ? concat(" with ", chosen.landmarks, " landmarks") : "")
              << ", method: " << name_of(chosen.method) << (chosen.self_trained ? ", self-trained" : "")
              << (lengths.size() > 1 ? concat(", spatial: ", request.spatial.value_or(chosen.spatial)) : "") << "\n";
}

graphml::fit_result fit(const segment_request& request, segment_input& input, const graphml::result_sink& sink) {
    try {
        return graphml::fit(source_of(input.points, request.classes ? nullptr : &input.labels.numbers), sink,
                            fit_options_of(request, input.points));
    } catch (const graphml::no_data_error& fault) {
        const bool of_labels = fault.concerns_only_labels();
        throw file_error(concat(of_labels && !request.labels.empty() ? request.labels : request.inputs[0],
                                of_labels ? ": no labelled point" : ": no point",
                                " has data: each is zero, or has a band that is NaN, infinite or ignored"));
    }
}

/// The reader gives the bands from the lowest, and the model may need them in another order.
void put_in_order(segment_input& input, graphml::point_source& source, Eigen::RowVectorXd& origin) {
    const std::vector<std::size_t>& read = input.points.plan().bands;
    if (read == input.bands) return;
    std::vector<Index> order;
    order.reserve(read.size());
    for (const std::size_t band : input.bands) order.push_back(std::ranges::lower_bound(read, band) - read.begin());
    origin = origin(order).eval();
    source.read = [&points = input.points, order](Index first, Index count) -> graphml::point_block {
        const auto x = points.read(static_cast<std::size_t>(first), static_cast<std::size_t>(count));
        return row_matrix<float>(x(Eigen::seqN(0, count), order));
    };
}

graphml::fit_result predict(const segment_request& request, segment_input& input, const stored_model& stored,
                            const graphml::result_sink& sink) {
    const graphml::model& model = stored.model;
    scene_reader& points = input.points;
    if (model.choices().patch > 1 && image_of(points).empty())
        throw file_error(
            concat(request.inputs[0], " is a table, but ", request.model, " averages patches of an image"));
    graphml::point_source source = source_of(points, nullptr);
    graphml::model_predict_options options{.image = image_of(points),
                                           .origin = origin_of(points),
                                           .fill_values = {},
                                           .spatial = request.spatial,
                                           .threads = request.threads,
                                           .progress = !request.quiet};
    put_in_order(input, source, options.origin);
    if (request.bands.empty() && !options.image.empty() &&
        !(has_names(band_names(points.layout())) && has_names(stored.band_names)))
        require_band_order(request, input.bands, model.column_order(source, options));
    Index labeled = 0;
    const auto count_and_pass = [&](Index first, const graphml::result& block) {
        labeled += (block.labels.array() != graphml::unlabeled).count();
        sink(first, block);
    };
    graphml::fit_result found;
    found.model = model;
    found.outliers = model.predict(source, count_and_pass, options).outliers;
    if (labeled == 0)
        support::note(request.inputs[0], ": no point has data in all the bands that ", request.model, " uses");
    if (2 * found.outliers > labeled) {
        support::note(request.inputs[0], ": ", found.outliers, " points lie far from all that ", request.model,
                      " was fitted to; if its units differ, pass --scale and --offset");
    }
    return found;
}

} // namespace

graphml::fit_result classify(const segment_request& request, segment_input& input, const graphml::result_sink& sink) {
    graphml::fit_result found = input.model ? predict(request, input, *input.model, sink) : fit(request, input, sink);
    note_doubts(request, found, input.labels);
    if (!request.quiet) print_choices(request, found.model, input);
    return found;
}

} // namespace starling::cli
