#include "commands/segment.hpp"

#include "commands/segment/agreement.hpp"
#include "commands/segment/classify.hpp"
#include "commands/segment/input.hpp"
#include "formats/confusion.hpp"
#include "formats/outputs.hpp"
#include "formats/scenes/map_output.hpp"
#include "formats/text.hpp"

#include <graphml/classifiers/worth_labeling.hpp>
#include <starling/support/notes.hpp>
#include <starling/support/require.hpp>

#include <cmath>
#include <iostream>
#include <span>
#include <utility>

namespace starling::cli {
namespace {

using Eigen::Index;
using support::concat;
using support::require;

/// What the parser's rules between pairs of flags cannot say.
void check_usage(const segment_request& r) {
    require(!r.labels.empty() || r.classify || r.classes,
            "give some labels with --labels or --classify, or the number of classes with --classes");
    if (r.classes) support::require_between("segment", "--classes", *r.classes, 1, graphml::max_classes);
    if (r.suggest) support::require_at_least("segment", "--suggest", *r.suggest, 1);
    require(r.method != "poisson" || (!r.classes && r.basis != "nystrom" && !r.eigenvectors),
            "--method poisson needs --labels, and goes with neither --basis nystrom nor --eigenvectors");
    require(r.uses_graph() || (!r.neighbors && !r.eigenvectors), "--neighbors and --eigenvectors need --basis graph");
    require(!r.uses_graph() || !r.landmarks, "the neighbour graph has no --landmarks");
    require(std::isnormal(r.scale.value_or(1)) && std::isfinite(r.offset.value_or(0)),
            "--scale and --offset must be finite, and the scale not 0");
    require(r.png.empty() || extension_of(r.png) == ".png", r.png, ": --png needs a name that ends in .png");
    require(r.scores.empty() || extension_of(r.scores) == ".npy", r.scores,
            ": --scores needs a name that ends in .npy");
}

void print_suggestions(outputs& out, const Eigen::VectorX<Index>& points, const label_map& map, const shape& lengths) {
    out.text("", place_names(lengths) + ",class\n", static_cast<std::size_t>(points.size()),
             [&](std::size_t i, std::string& to) {
                 const Index point = points[static_cast<Index>(i)];
                 const int number = map.numbers[point];
                 to += concat(place_of(static_cast<std::size_t>(point), lengths), ",",
                              number == 0 ? "" : class_field(map.classes.label_of(number)), "\n");
             });
}

void print_numbering(const legend& classes) {
    std::string text;
    for (const auto& [number, name] : classes.names)
        text += concat(text.empty() ? "" : ", ", number, " is ", shown(name));
    support::note("as map numbers, ", text);
}

} // namespace

exit_status segment(const segment_request& request) {
    check_usage(request);
    segment_input input = read_input(request);
    const shape lengths = input.points.lengths;
    if (input.labels.classes.is_renumbered && lengths.size() > 1) print_numbering(input.labels.classes);
    Eigen::ArrayX<bool> has_data;
    if (input.truth) has_data = !input.points.features.col(0).array().isNaN();

    const graphml::result found = classify(request, std::move(input.points), input.labels);
    const label_map map{found.labels.array() + 1, input.labels.classes}; // the library counts from 0, with -1 for none

    outputs out(!request.quiet);
    const bool has_result =
        !request.png.empty() || !request.scores.empty() || !request.truth.empty() || request.suggest;
    if (!request.out.empty() || !has_result)
        write_label_map(out, request.out, map, lengths, input.place, input.heading);
    if (!request.png.empty()) write_label_map(out, request.png, map, lengths, input.place, "");
    if (!request.scores.empty()) {
        shape with_classes = lengths;
        with_classes.push_back(static_cast<std::size_t>(found.classes.size()));
        out.array(request.scores, std::span(found.scores.data(), static_cast<std::size_t>(found.scores.size())),
                  with_classes);
    }
    out.commit();
    const Eigen::VectorXi given = input.labels.numbers.array() - 1;
    const std::string score =
        input.truth
            ? agreement_text(found.labels, *input.truth, given, has_data,
                             {.match_classes = request.classes.has_value(), .with_confusion = request.confusion})
            : "";
    if (request.suggest) {
        std::cerr << score;
        print_suggestions(out, graphml::worth_labeling(found, given, *request.suggest), map, lengths);
    } else {
        out.text("", score, 0, {});
    }
    return exit_status::done;
}

} // namespace starling::cli
