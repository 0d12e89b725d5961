#pragma once

#include "commands/knn.hpp"
#include "flags/kinds.hpp"

#include <knn/runtime/kinds.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace starling::cli {

inline CLI::App* add_knn(CLI::App& parent, knn_request& request) {
    CLI::App& app = *parent.add_subcommand("knn", "Find exact nearest neighbours, and classify or regress by them");
    add_file(app, "points", request.points, "A table, a .npy array, a cloud (LAS, LAZ, PCD, PLY) or a saved tree")
        ->required();
    app.option_defaults()->group("Input");
    auto* const queries = add_file(app, "--queries", request.queries,
                                   "The points to search from (each of the points, leaving itself out)");
    add_list(app, "--columns", request.columns, "The coordinates, by name or number from 0 (a cloud's x,y,z, else all)")
        ->type_name("A,B,...");
    add_header_flags(app, request.header, request.no_header);
    auto* const standardize =
        app.add_flag("--standardize", request.standardize, "Scale each column to the points' mean 0 and deviation 1");
    auto* const standardize_by =
        add_file(app, "--standardize-by", request.standardize_by, "The same, by this table's means and deviations")
            ->excludes(standardize);

    app.option_defaults()->group("What to look for");
    auto* const k = add_number<std::int64_t>(app, "-k,--neighbors", request.k, "The N nearest");
    auto* const radius = add_number<double>(app, "--radius", request.radius, "Only those at most this far away");
    auto* const radii =
        app.add_option("--radius-column", request.radius_column, "The same, with each query's own radius")
            ->type_name("COLUMN")
            ->excludes(radius);
    auto* const count = app.add_flag("--count", request.count, "Only count them")->excludes(k);
    auto* const pairs = app.add_flag("--pairs", request.pairs, "Each pair of the points within --radius, once")
                            ->needs(radius)
                            ->excludes(queries, k, count);
    auto* const groups = app.add_flag("--groups", request.groups, "The friends-of-friends groups that --radius links")
                             ->needs(radius)
                             ->excludes(queries, k, count, pairs);
    auto* const count_pairs =
        add_list(app, "--count-pairs", request.count_pairs, "The number of pairs within each of these radii")
            ->type_name("X,...")
            ->excludes(k, radius, radii, count);
    std::vector<std::string> metrics = support::all_names<knn::metric_kind>();
    for (const auto kind : {knn::metric_kind::periodic_box, knn::metric_kind::minkowski})
        std::erase(metrics, knn::name_of(kind)); // these have flags of their own
    auto* const metric =
        add_choice(app, "--metric", request.metric, metrics, "How to measure (a saved tree's, else euclidean)");
    auto* const minkowski =
        add_number<double>(app, "--minkowski", request.minkowski, "Measure by the p-norm with this p")
            ->excludes(metric);
    auto* const periodic =
        add_list(app, "--periodic", request.periodic, "Wrap around a box of this size, or of one for each axis")
            ->type_name("X,...")
            ->excludes(standardize, standardize_by);
    add_number<double>(app, "--sphere-radius", request.sphere_radius,
                       "Measure great_circle on a sphere of this radius (else in degrees)")
        ->excludes(periodic, minkowski);

    app.option_defaults()->group("What to predict");
    auto* const classify = app.add_option("--classify", request.classify, "The commonest label among the neighbours");
    classify->type_name("COLUMN")->excludes(count, pairs, groups, count_pairs);
    app.add_option("--regress", request.regress, "Their mean value")
        ->type_name("COLUMN")
        ->excludes(count, pairs, groups, count_pairs, classify);
    app.add_flag("--confusion", request.confusion, "Print the confusion matrix after the accuracy")->needs(classify);
    add_choice(app, "--weights", request.weights, support::all_names<knn::weighting>(),
               "How much each counts (uniform)");

    app.option_defaults()->group("Output, as .npy or .csv");
    add_file(app, "--indices", request.indices, "The neighbours' rows, from 0, with a row for each query")
        ->excludes(count, groups, count_pairs);
    add_file(app, "--distances", request.distances, "Their distances")->excludes(count, groups, count_pairs);
    add_file(app, "--offsets", request.offsets, "Where each query's list starts in those two")
        ->excludes(count, pairs, groups, count_pairs);
    add_file(app, "--out", request.out, "What would be printed: neighbours, counts, groups or predictions");
    app.option_defaults()->group("Other");
    add_file(app, "--save-tree", request.save_tree, "Keep the tree, to name later in place of the points")
        ->excludes(standardize, standardize_by);
    add_number<int>(app, "--threads", request.threads, "Threads (0: one per core)");
    app.add_flag("--quiet", request.quiet, "Show no progress");
    app.footer("  starling knn points.csv -k 1\n"
               "  starling knn points.ply --queries queries.npy -k 5 --indices i.npy --distances d.npy\n"
               "  starling knn scan.ply --radius 0.3 --groups --out groups.npy\n"
               "  starling knn towns.csv --columns lon,lat --metric great_circle --sphere-radius 6371 --radius 50\n"
               "  starling knn known.csv --queries new.csv -k 5 --columns u,g,r --standardize --classify class");
    return &app;
}

} // namespace starling::cli
