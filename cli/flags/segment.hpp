#pragma once

#include "commands/segment.hpp"
#include "flags/kinds.hpp"

#include <cstdint>

namespace starling::cli {

inline CLI::App* add_segment(CLI::App& parent, segment_request& request) {
    CLI::App& app = *parent.add_subcommand(
        "segment", "Classify the pixels of a cube, or the rows of a table, from few or no labels");
    app.add_option("input", request.inputs, "An ENVI, .npy, .mat, PNG or CSV file; several are the frames of a video")
        ->type_name("FILE")
        ->required();
    app.option_defaults()->group("What is known");
    auto* const labels =
        add_file(app, "--labels", request.labels, "A class number for some points, and 0 for the others");
    add_number<int>(app, "--classes", request.classes, "No labels: find this many classes")->excludes(labels);
    add_file(app, "--truth", request.truth, "Print the accuracy against these labels");

    app.option_defaults()->group("How to read the input");
    app.add_flag("--bands-first", request.bands_first, "The array has its bands first, not last");
    app.add_flag("--image", request.image, "A matrix is a grey image, not a table");
    add_number<double>(app, "--ignore-value", request.ignore_value, "The value that stands for no data");
    app.add_flag("--header", request.header, "A CSV's first row holds names, even if some are numbers");
    add_list(app, "--columns", request.columns, "The columns of a CSV, by name or number from 0")->type_name("A,B,...");

    app.option_defaults()->group("Features");
    add_list(app, "--bands", request.bands, "Use only these, by number from 0")->type_name("A-B,C,...");
    add_number<int>(app, "--patch", request.patch, "Take the mean of the N x N pixels around each");
    app.add_flag("--standardize", request.standardize, "Scale each band to mean 0 and deviation 1");
    app.add_flag("--fixed-metric", request.fixed_metric, "Do not weigh the bands by what the labels show");

    app.option_defaults()->group("Method");
    add_choice(app, "--method", request.method, {"mbo", "poisson", "explicit-mbo"},
               "poisson suits one or two labels a class (mbo)");
    add_choice(app, "--basis", request.basis, {"nystrom", "graph"}, "Landmarks, or nearest neighbours (nystrom)");
    add_choice(app, "--kernel", request.kernel, {"cosine", "gaussian"},
               "Compare directions, or positions (cosine for spectra)");
    add_number<double>(app, "--width", request.width, "The kernel's width (from the data)");
    add_number<int>(app, "--landmarks", request.landmarks, "For nystrom (200)");
    add_number<int>(app, "-k,--neighbors", request.neighbors, "For the graph (10)");
    add_number<int>(app, "--eigenvectors", request.eigenvectors, "For the graph (50)");
    add_number<std::uint64_t>(app, "--seed", request.seed, "It fixes the result, on any number of threads (0)");

    app.option_defaults()->group("Output");
    add_file(app, "--out", request.out, "The label map, as .npy, ENVI .hdr or .csv");
    add_file(app, "--png", request.png, "The label map in colours");
    add_file(app, "--scores", request.scores, "Each point's score for each class, as .npy");
    add_number<int>(app, "--suggest", request.suggest, "Print the N points most worth labelling next");
    app.option_defaults()->group("Other");
    add_number<int>(app, "--threads", request.threads, "Threads (0: one per core)");
    app.add_flag("--quiet", request.quiet, "Show no progress and no summary");
    app.footer("  starling segment cube.hdr --labels few.npy --out labels.npy --png map.png\n"
               "  starling segment scene.mat:cube --classes 4 --out classes.hdr");
    return &app;
}

} // namespace starling::cli
