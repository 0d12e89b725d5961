// The command line. This is the only file that includes CLI11, which is slow to compile.

#include "commands/knn.hpp"
#include "commands/optimize.hpp"
#include "commands/report.hpp"
#include "commands/segment.hpp"
#include "exit_status.hpp"
#include "formats/number.hpp"

#include <starling/error.hpp>
#include <starling/version.hpp>

#include <CLI/CLI.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <iostream>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace starling::cli {
namespace {

/// Adds an option for a whole or real number. CLI11's own conversion would read 010 as 8, and -1 as 2^64 - 1.
template <class Number, class Field>
CLI::Option* add_number(CLI::App& app, const std::string& name, Field& field, const std::string& help) {
    const auto store = [&field, name](const std::string& text) { field = Field(read_number<Number>(name, text)); };
    return app.add_option_function<std::string>(name, store, help)->type_name(std::integral<Number> ? "N" : "X");
}

CLI::Option* add_file(CLI::App& app, const std::string& name, std::string& path, const std::string& help) {
    const auto named = [](const std::string& text) { return text.empty() ? "the file's name is empty" : ""; };
    return app.add_option(name, path, help)->type_name("FILE")->check(named);
}

void add_problem(CLI::App& app, optimize_request& request) {
    app.option_defaults()->group("What to optimise");
    auto* const param =
        app.add_option("--param", request.parameters,
                       "A parameter of the program: NAME=LOW:HIGH[:log][:int], or NAME=VALUE to fix it");
    param->type_name("SPEC")->allow_extra_args(false);
    auto* const function = app.add_option("--function", request.function, "A built-in function: " + function_names());
    function->type_name("NAME")->excludes(param);
    add_number<std::int64_t>(app, "--dim", request.dimension, "Its dimension (10)")->needs(function);
    app.add_flag("--shift", request.shift, "Move its optimum to a place that the seed picks")->needs(function);
    app.add_flag("--rotate", request.rotate, "Move its optimum and turn it")->needs(function);
    app.add_flag("--maximize", request.maximize, "Look for the highest value");
    app.add_flag("--noisy", request.options.noisy, "The value varies by chance: judge points by their mean");
    add_number<int>(app, "--constraints", request.constraints,
                    "The program prints N more numbers, each to be kept <= 0")
        ->excludes(function);
}

void add_limits(CLI::App& app, asyncopt::options& options) {
    app.option_defaults()->group("When to stop");
    add_number<std::int64_t>(app, "--max-evaluations", options.max_evaluations, "The budget (10000)");
    add_number<double>(app, "--target", options.target, "Stop at a value this good or better");
    add_number<double>(app, "--max-time", options.max_time, "Stop after this many seconds");
    add_number<std::int64_t>(app, "--stall-evaluations", options.stall_evaluations, "Stop after N without improvement");
    add_number<std::int64_t>(app, "--max-initial-failures", options.max_initial_failures,
                             "Give up if the first N all fail (a fifth of the budget, 50 to 1000)");
    add_number<double>(app, "--timeout", options.timeout, "End an evaluation after this many seconds; it fails");
}

void add_optimize(CLI::App& parent, optimize_request& request) {
    CLI::App& app = *parent.add_subcommand("optimize", "Find the minimum of a program's output or a built-in function");
    add_problem(app, request);
    add_limits(app, request.options);
    app.option_defaults()->group("How to search");
    app.add_option("--updater", request.updater, "The method: " + updater_names())->type_name("NAME");
    app.add_option("--start", request.starts, "A point to try first: NAME=VALUE,... or VALUE,...; may be repeated")
        ->type_name("POINT")
        ->allow_extra_args(false);
    add_number<std::uint64_t>(app, "--seed", request.options.seed, "With --threads 1 it fixes the whole run (0)");
    add_number<int>(app, "--threads", request.options.threads, "Evaluations at once (0: one per core)");
    app.option_defaults()->group("Output");
    add_file(app, "--journal", request.journal, "Record the run in this CSV file, and go on from what it holds");
    app.add_flag("--json", request.json, "Print the result as one JSON object");
    app.add_flag("--quiet", request.quiet, "Show no progress");
    app.footer("The program follows --, and prints its value on its last line. In its arguments {NAME} stands for a\n"
               "parameter's value, and {seed}, {job} and {worker} for those of the evaluation.\n\n"
               "  starling optimize --function griewank --dim 10 --max-evaluations 50000 --seed 1 --json\n"
               "  starling optimize --param mass=0.1:10:log --param n=1:8:int -- ./model --mass {mass} -n {n}");
}

CLI::App* add_report(CLI::App& parent, report_request& request) {
    CLI::App& app = *parent.add_subcommand("report", "Summarise an optimisation's journal and draw its convergence");
    add_file(app, "journal", request.journal, "The journal; its run may still be going")->required();
    add_file(app, "--svg", request.svg, "Also draw the convergence as an SVG picture");
    app.add_flag("--json", request.json, "Print the summary and each improvement as one JSON object");
    return &app;
}

CLI::Option* add_list(CLI::App& app, const std::string& name, std::vector<std::string>& items,
                      const std::string& help) {
    return app.add_option(name, items, help)->delimiter(',')->allow_extra_args(false);
}

CLI::Option* add_choice(CLI::App& app, const std::string& name, std::string& choice,
                        const std::vector<std::string>& choices, const std::string& help) {
    return app.add_option(name, choice, help)->check(CLI::IsMember(choices))->type_name("NAME");
}

CLI::App* add_knn(CLI::App& parent, knn_request& request) {
    CLI::App& app = *parent.add_subcommand("knn", "Find exact nearest neighbours, and classify or regress by them");
    add_file(app, "points", request.points, "A .npy, CSV or PLY file with a point in each row, or a saved tree")
        ->required();
    app.option_defaults()->group("Input");
    add_file(app, "--queries", request.queries, "The points to search from (each of the points, leaving itself out)");
    add_list(app, "--columns", request.columns, "The coordinates, by name or number from 0 (x,y,z of a PLY, else all)")
        ->type_name("A,B,...");
    app.add_flag("--header", request.header, "A CSV's first row holds names, even if some are numbers");
    auto* const standardize =
        app.add_flag("--standardize", request.standardize, "Scale each column to the points' mean 0 and deviation 1");
    auto* const standardize_by =
        add_file(app, "--standardize-by", request.standardize_by, "The same, by this table's means and deviations")
            ->excludes(standardize);

    app.option_defaults()->group("What to look for");
    auto* const k = add_number<std::int64_t>(app, "-k", request.k, "The N nearest");
    auto* const radius = add_number<double>(app, "--radius", request.radius, "Only those at most this far away");
    auto* const count = app.add_flag("--count", request.count, "Only count them")->needs(radius)->excludes(k);
    add_choice(app, "--metric", request.metric, {"euclidean", "manhattan", "chebyshev"}, "How to measure (euclidean)");
    add_list(app, "--periodic", request.periodic, "Wrap around a box of this size, or of one for each axis")
        ->type_name("X,...")
        ->excludes(standardize, standardize_by);

    app.option_defaults()->group("What to predict");
    auto* const classify = app.add_option("--classify", request.classify, "The commonest label among the neighbours");
    classify->type_name("COLUMN")->excludes(count);
    app.add_option("--regress", request.regress, "Their mean value")->type_name("COLUMN")->excludes(count, classify);
    add_choice(app, "--weights", request.weights, {"uniform", "distance"}, "How much each counts (uniform)");

    app.option_defaults()->group("Output, as .npy or .csv");
    add_file(app, "--indices", request.indices, "The neighbours' rows, from 0, with a row for each query")
        ->excludes(count);
    add_file(app, "--distances", request.distances, "Their distances")->excludes(count);
    add_file(app, "--offsets", request.offsets, "Where each query's list starts in those two")
        ->needs(radius)
        ->excludes(count);
    add_file(app, "--out", request.out, "What would be printed: neighbours, counts or predictions");
    app.option_defaults()->group("Other");
    add_file(app, "--save-tree", request.save_tree, "Keep the tree, to name later in place of the points")
        ->excludes(standardize, standardize_by);
    add_number<int>(app, "--threads", request.threads, "Threads (0: one per core)");
    app.add_flag("--quiet", request.quiet, "Show no progress");
    app.footer("  starling knn points.csv -k 1\n"
               "  starling knn points.ply --queries queries.npy -k 5 --indices i.npy --distances d.npy\n"
               "  starling knn known.csv --queries new.csv -k 5 --columns u,g,r --standardize --classify class");
    return &app;
}

CLI::App* add_segment(CLI::App& parent, segment_request& request) {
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
    add_choice(app, "--method", request.method, {"mbo", "poisson", "explicit"},
               "poisson suits one or two labels a class (mbo)");
    add_choice(app, "--basis", request.basis, {"nystrom", "graph"}, "Landmarks, or nearest neighbours (nystrom)");
    add_choice(app, "--kernel", request.kernel, {"cosine", "gaussian"},
               "Compare directions, or positions (cosine for spectra)");
    add_number<double>(app, "--width", request.width, "The kernel's width (from the data)");
    add_number<int>(app, "--landmarks", request.landmarks, "For nystrom (200)");
    add_number<int>(app, "--neighbors", request.neighbors, "For the graph (10)");
    add_number<int>(app, "--eigenvectors", request.eigenvectors, "For the graph (50)");
    add_number<std::uint64_t>(app, "--seed", request.seed, "It fixes the result, on any number of threads (0)");

    app.option_defaults()->group("Output");
    add_file(app, "--out", request.out, "The label map, as .npy, ENVI .hdr or .csv");
    add_file(app, "--png", request.png, "The label map in colours");
    add_file(app, "--scores", request.scores, "Each point's score for each class, as .npy");
    add_number<int>(app, "--suggest", request.suggest, "Print the N points most worth labelling next");
    add_number<int>(app, "--threads", request.threads, "Threads (0: one per core)");
    app.add_flag("--quiet", request.quiet, "Show no progress and no summary");
    app.footer("  starling segment cube.hdr --labels few.npy --out labels.npy --png map.png\n"
               "  starling segment scene.mat:cube --classes 4 --out classes.hdr");
    return &app;
}

exit_status run(std::span<char*> arguments) {
    CLI::App app("Starling: black-box optimisation, nearest neighbours and classification from few labels", "starling");
    app.set_version_flag("--version", "starling " + std::string(version));
    app.require_subcommand(0, 1);
    optimize_request request;
    add_optimize(app, request);
    report_request summary;
    const CLI::App* const reporting = add_report(app, summary);
    knn_request neighbors;
    const CLI::App* const knn = add_knn(app, neighbors);
    segment_request segments;
    const CLI::App* const segmenting = add_segment(app, segments);

    // What follows "--" is the user's program, and none of the parser's business.
    const bool optimizes = arguments.size() > 1 && arguments[1] == std::string_view("optimize");
    const auto split = optimizes ? std::ranges::find(arguments, std::string_view("--")) : arguments.end();
    if (split != arguments.end()) request.program.assign(split + 1, arguments.end());
    try {
        app.parse(static_cast<int>(split - arguments.begin()), arguments.data());
    } catch (const CLI::ParseError& problem) {
        return app.exit(problem) == 0 ? exit_status::done : exit_status::wrong_usage;
    }
    if (app.get_subcommands().empty()) {
        std::cerr << app.help();
        return exit_status::wrong_usage;
    }
    if (reporting->parsed()) return report(summary);
    if (segmenting->parsed()) return segment(segments);
    return knn->parsed() ? find_neighbors(neighbors) : optimize(request);
}

} // namespace
} // namespace starling::cli

int main(int argc, char** argv) {
    using starling::cli::exit_status;
    try {
        return static_cast<int>(starling::cli::run({argv, static_cast<std::size_t>(argc)}));
    } catch (const starling::argument_error& problem) {
        std::cerr << "starling: " << problem.what() << '\n';
        return static_cast<int>(exit_status::wrong_usage);
    } catch (const std::exception& problem) {
        std::cerr << "starling: " << problem.what() << '\n';
        return static_cast<int>(exit_status::failed);
    }
}
