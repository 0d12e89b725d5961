#include "commands/segment.hpp"

#include "commands/segment/agreement.hpp"
#include "commands/segment/classify.hpp"
#include "formats/scenes/label_map.hpp"
#include "formats/outputs.hpp"
#include "formats/scenes/png.hpp"
#include "formats/scenes/scene.hpp"
#include "formats/text.hpp"

#include <graphml/classifiers/worth_labeling.hpp>
#include <starling/detail/progress_line.hpp>
#include <starling/detail/require.hpp>
#include <starling/detail/say.hpp>
#include <starling/detail/threads.hpp>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <span>
#include <utility>

namespace starling::cli {
namespace {

using detail::concat;
using detail::require;
using Eigen::Index;

/// What the parser's rules between pairs of flags cannot say.
void check_usage(const segment_request& r) {
    require(!r.labels.empty() || r.classes, "give some labels with --labels, or the number of classes with --classes");
    if (r.classes) detail::require_between("segment", "--classes", *r.classes, 1, graphml::detail::max_classes);
    if (r.suggest) detail::require_at_least("segment", "--suggest", *r.suggest, 1);
    require(r.method != "poisson" || (!r.classes && r.basis != "nystrom" && !r.eigenvectors),
            "--method poisson needs --labels, and goes with neither --basis nystrom nor --eigenvectors");
    require(r.uses_graph() || (!r.neighbors && !r.eigenvectors), "--neighbors and --eigenvectors need --basis graph");
    require(!r.uses_graph() || !r.landmarks, "the neighbour graph has no --landmarks");
    require(r.png.empty() || extension_of(r.png) == ".png", r.png, ": --png needs a name that ends in .png");
    require(r.scores.empty() || extension_of(r.scores) == ".npy", r.scores,
            ": --scores needs a name that ends in .npy");
}

struct segment_input {
    scene points;
    Eigen::VectorXi labels; ///< all 0 if none are given
    Eigen::VectorXi truth;
    envi_extras extras;
};

/// The frames, arranged, and the lengths of their label map.
std::pair<std::vector<raster>, shape> open_frames(const segment_request& request, const std::optional<raster>& labels) {
    std::vector<raster> frames;
    shape stored;
    shape lengths;
    for (const std::string& name : request.inputs) {
        raster& r = frames.emplace_back(read_raster(name, {.header = request.header, .columns = request.columns}));
        if (request.ignore_value) r.ignored = request.ignore_value;
        detail::stored_array& a = r.array;
        if (request.bands_first && a.shape.size() > 1) {
            require(!r.is_image, name, ": this format says where its bands are, so leave out --bands-first");
            const std::ptrdiff_t first = a.shape.size() == 4 ? 1 : 0;
            std::ranges::rotate(a.shape.begin() + first, a.shape.begin() + first + 1, a.shape.end());
            std::ranges::rotate(a.steps.begin() + first, a.steps.begin() + first + 1, a.steps.end());
        }
        if (stored.empty()) stored = a.shape;
        if (a.shape != stored) {
            throw file_error(concat(name, ": this frame is ", text_of(a.shape), ", but ", request.inputs[0], " is ",
                                    text_of(stored)));
        }
        const bool grey = a.shape.size() == 2 && a.shape[1] > 1 && labels && same_lengths(labels->array.shape, a.shape);
        lengths = arrange(r, grey || request.image);
    }
    require(frames.size() == 1 || lengths.size() == 2,
            "several inputs must each be one image, of rows x columns x bands");
    if (frames.size() > 1) lengths.insert(lengths.begin(), frames.size());
    return {frames, lengths};
}

/// Where a file lists its pixels down the columns, so does a list of their labels.
raster folded_like(raster labels, const raster& input) {
    detail::stored_array& a = labels.array;
    const shape& lengths = input.array.shape;
    if (input.was_folded && !labels.is_image && same_lengths(a.shape, {lengths[1] * lengths[2]})) {
        a.shape = {lengths[1], lengths[2]};
        a.pack(/*first_fastest=*/true);
    }
    return labels;
}

/// Everything that can be refused is refused here, before the long work.
segment_input read_input(const segment_request& request) {
    std::optional<detail::progress_line> line;
    if (!request.quiet) line.emplace([] { return "reading"; }, std::chrono::seconds(1));
    std::vector<std::string> files;
    const auto open = [&](const std::string& name) -> std::optional<raster> {
        if (name.empty()) return std::nullopt;
        raster r = read_raster(name, {.as_labels = true});
        files.insert(files.end(), r.files.begin(), r.files.end());
        return r;
    };
    const auto labels = open(request.labels);
    const auto truth = open(request.truth);
    const auto [frames, lengths] = open_frames(request, labels ? labels : truth);
    for (const raster& r : frames) files.insert(files.end(), r.files.begin(), r.files.end());
    require(lengths.size() > 1 || (request.png.empty() && !request.patch), frames[0].name,
            " is a table, so --png and --patch do not apply; an image has rows x columns x bands");

    segment_input input;
    input.extras = {frames[0].georeference, labels ? labels->class_names : std::vector<std::string>{}};
    if (labels) input.labels = read_label_map(folded_like(*labels, frames[0]), lengths);
    if (labels && input.labels.isZero()) throw file_error(labels->name + ": every label is 0, which means none");
    if (labels && input.labels.minCoeff() > 0)
        detail::note(labels->name, ": every point has a label; those without must be 0");
    if (truth) input.truth = read_label_map(folded_like(*truth, frames[0]), lengths);
    auto written = label_map_files(request.out, lengths, labels ? input.labels.maxCoeff() : 0);
    written.insert(written.end(), {request.png, request.scores});
    check_outputs(written, files);

    input.points = read_scene(frames, lengths, request.bands, detail::thread_count("segment", request.threads));
    if (!labels) input.labels.setZero(input.points.features.rows());
    return input;
}

void print_suggestions(outputs& out, const Eigen::VectorX<Index>& points, const Eigen::VectorXi& labels,
                       const shape& lengths) {
    out.text("", place_names(lengths) + ",class\n", static_cast<std::size_t>(points.size()),
             [&](std::size_t i, std::string& to) {
                 const Index point = points[static_cast<Index>(i)];
                 to += concat(place_of(static_cast<std::size_t>(point), lengths), ",", labels[point], "\n");
             });
}

} // namespace

exit_status segment(const segment_request& request) {
    check_usage(request);
    segment_input input = read_input(request);
    const shape lengths = input.points.lengths;

    // The library counts from 0, and has -1 for none.
    const Eigen::VectorXi given = input.labels.array() - 1;
    const graphml::result found = classify(request, std::move(input.points), given);
    const Eigen::VectorXi labels = found.labels.array() + 1;

    outputs out(!request.quiet);
    const bool has_result =
        !request.png.empty() || !request.scores.empty() || !request.truth.empty() || request.suggest;
    if (!request.out.empty() || !has_result) write_label_map(out, request.out, labels, lengths, input.extras);
    if (!request.png.empty())
        write_png(out, request.png, {labels.data(), static_cast<std::size_t>(labels.size())}, lengths.back());
    if (!request.scores.empty()) {
        shape with_classes = lengths;
        with_classes.push_back(static_cast<std::size_t>(found.classes.size()));
        out.array(request.scores, std::span(found.scores.data(), static_cast<std::size_t>(found.scores.size())),
                  with_classes);
    }
    out.commit();
    const std::string score =
        request.truth.empty() ? "" : agreement(labels, input.truth, input.labels, request.classes.has_value());
    if (request.suggest) {
        std::cerr << score;
        print_suggestions(out, graphml::worth_labeling(found, given, *request.suggest), labels, lengths);
    } else {
        out.text("", score, 0, {});
    }
    return exit_status::done;
}

} // namespace starling::cli
