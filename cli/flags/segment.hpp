#pragma once

#include "commands/segment.hpp"
#include "flags/kinds.hpp"

#include <graphml/kinds.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace starling::cli {

inline CLI::App* add_segment(CLI::App& parent, segment_request& request) {
    CLI::App& app = *parent.add_subcommand(
        "segment", "Classify the pixels of a cube, or the rows of a table, from few or no labels");
    app.add_option(
           "input", request.inputs,
           "A GeoTIFF, ENVI, PNG, JPEG, HDF5, netCDF, .npy or .mat file, or a table; several are bands or frames")
        ->type_name("FILE")
        ->required();
    app.option_defaults()->group("What is known");
    auto* const labels =
        add_file(app, "--labels", request.labels, "Polygons, points, a list, or a map with 0 for no label");
    app.add_option("--classify", request.classify, "The column or attribute that holds the class")->type_name("COLUMN");
    app.add_option("--no-label", request.no_label, "The value that means no label, so that 0 is a class")
        ->type_name("X");
    auto* const classes =
        add_number<int>(app, "--classes", request.classes, "No labels: find this many classes")->excludes(labels);
    auto* const model = add_file(app, "--model", request.model, "No labels: apply a model that was saved");
    model->excludes(labels)->excludes(classes);
    auto* const truth = add_file(app, "--truth", request.truth, "Print the accuracy against these labels");
    app.add_flag("--confusion", request.confusion, "Print the confusion matrix too")->needs(truth);

    app.option_defaults()->group("How to read the input");
    auto* const first =
        app.add_flag_callback("--bands-first", [&] { request.bands_first = true; }, "The array has its bands first");
    app.add_flag_callback(
           "--bands-last", [&] { request.bands_first = false; }, "Or last, though it seems not to")
        ->excludes(first);
    add_choice(app, "--stack", request.stack, {"bands", "frames"}, "What several files are (bands, if each has one)");
    app.add_flag("--image", request.image, "A matrix is a grey image, not a table");
    add_number<double>(app, "--ignore-value", request.coding.ignore_value, "The value that stands for no data");
    add_number<double>(app, "--scale", request.coding.scale,
                       "A value is scale * stored number + offset (as the file says)");
    add_number<double>(app, "--offset", request.coding.offset,
                       "Such as -0.2 for Landsat's reflectances, with scale 2.75e-5");
    add_header_flags(app, request.header, request.no_header);
    add_list(app, "--columns", request.columns, "The columns of a CSV, by name or number from 0")->type_name("A,B,...");

    app.option_defaults()->group("Features");
    add_list(app, "--bands", request.bands, "Use only these, by number from 0")->type_name("A-B,C,...");
    add_number<int>(app, "--patch", request.patch, "Take the mean of the N x N pixels around each");
    auto* const standardize = app.add_flag_callback(
        "--standardize", [&] { request.standardize = true; }, "Scale each band to mean 0 and deviation 1");
    app.add_flag_callback(
           "--no-standardize", [&] { request.standardize = false; }, "Or do not, whatever the labels suggest")
        ->excludes(standardize);
    app.add_flag("--fixed-metric", request.fixed_metric, "Do not weigh the bands by what the labels show");

    app.option_defaults()->group("Method");
    add_number<double>(app, "--spatial", request.spatial,
                       "How many pixels far a class spreads; 0 ignores place (from the data)");
    add_choice(app, "--method", request.method, support::all_names<graphml::method_kind>(),
               "How labels spread (by cross-validation)");
    add_choice(app, "--basis", request.basis, support::all_names<graphml::basis_kind>(),
               "Landmarks, or nearest neighbours (by cross-validation)");
    add_choice(app, "--kernel", request.kernel, support::all_names<graphml::kernel_kind>(),
               "Compare directions, positions, or directions and brightness (from the data)");
    add_number<double>(app, "--width", request.width, "The kernel's width (from the data)");
    add_number<int>(app, "--landmarks", request.landmarks, "For nystrom (200, or up to 1,000 for many labels)");
    add_number<int>(app, "-k,--neighbors", request.neighbors, "For the graph (10)");
    add_number<int>(app, "--eigenvectors", request.eigenvectors, "For the graph (50)");
    add_number<std::uint64_t>(app, "--seed", request.seed, "It fixes the result, on any number of threads (0)");

    app.option_defaults()->group("Output");
    add_file(app, "--out", request.out, "The label map, as .tif, ENVI .hdr, .png, .npy or .csv");
    add_file(app, "--png", request.png, "The label map in colours");
    add_file(app, "--scores", request.scores, "Each point's score for each class, as .npy");
    add_file(app, "--save-model", request.save_model, "What was learned, for --model");
    add_number<int>(app, "--suggest", request.suggest, "Print the N points most worth labelling next");
    app.option_defaults()->group("Other");
    add_number<int>(app, "--threads", request.threads, "Threads (0: one per core)");
    app.add_flag("--quiet", request.quiet, "Show no progress and no summary");
    app.footer("  starling segment scene.tif --labels fields.geojson --out classes.tif --save-model crops.model\n"
               "  starling segment next_year.tif --model crops.model --out next.tif\n"
               "  starling segment survey.csv --classify species\n"
               "  starling segment scene.mat:cube --classes 4 --out classes.hdr");
    return &app;
}

} // namespace starling::cli
