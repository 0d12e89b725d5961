#include "commands/knn.hpp"

#include "commands/knn/coordinates.hpp"
#include "commands/knn/metric.hpp"
#include "commands/knn/prediction.hpp"
#include "commands/knn/radii.hpp"
#include "commands/knn/results.hpp"
#include "commands/knn/search.hpp"
#include "formats/input.hpp"
#include "formats/outputs.hpp"
#include "formats/tables/columns.hpp"
#include "formats/tables/table.hpp"
#include "formats/text.hpp"

#include <knn/runtime/saved_tree.hpp>
#include <starling/support/require.hpp>
#include <starling/support/threads.hpp>

#include <algorithm>
#include <iostream>
#include <utility>

namespace starling::cli {
namespace {

using support::require;

/// What the parser's rules between pairs of flags cannot say.
void check_usage(const knn_request& r) {
    require(r.searches() ||
                (!r.save_tree.empty() && !r.wants_arrays() && !r.predicts() && r.out.empty() && r.queries.empty()),
            "say what to look for, with -k or --radius");
    require(r.has_radius() || !r.count, "--count requires --radius or --radius-column");
    require(r.has_radius() || r.offsets.empty(), "--offsets requires --radius or --radius-column");
    static_cast<void>(pair_radii(r));
    if (r.k) support::require_at_least("knn", "-k", *r.k, 1);
    if (r.radius) support::require_at_least("knn", "--radius", *r.radius, 0);
    static_cast<void>(support::thread_count("knn", r.threads));
    require(!r.wants_arrays() || !r.has_radius() || r.pairs || !r.offsets.empty(),
            "with --radius the lists differ in length; add --offsets for where each starts, or use --out");
    require(r.periodic.empty() || r.metric.empty() || r.metric == "euclidean",
            "--periodic goes only with the euclidean metric or --minkowski");
    if (r.minkowski) support::require_at_least("knn", "--minkowski", *r.minkowski, 1);
    require(!r.sphere_radius || r.metric.empty() || r.metric == "great_circle",
            "--sphere-radius goes only with the great_circle metric");
    if (r.sphere_radius) support::require_between("knn", "--sphere-radius", *r.sphere_radius, 1e-100, 1e100);
    require(!r.standardizes() || (!r.sphere_radius && r.metric != "great_circle"),
            "great_circle needs its angles as they are; leave out --standardize and --standardize-by");
    require(r.predicts() || r.weights == "uniform", "--weights needs --classify or --regress");
    for (const std::string& path : {r.indices, r.distances, r.offsets}) wants_npy(path);
    require(!wants_npy(r.out) || r.predicts() || r.count || r.groups || !r.count_pairs.empty(), r.out,
            ": the table of neighbours is a CSV; for .npy, use --indices and --distances");
    check_outputs({r.indices, r.distances, r.offsets, r.out, r.save_tree}, {r.points, r.queries, r.standardize_by});
}

/// With --header, a first row that has numbers which are not among the `points`' names is data all the same.
table table_in(const knn_request& request, const support::mapped_file& file, const table* points = nullptr) {
    table t = read_table(file, {.header = request.header, .progress = !request.quiet, .no_header = request.no_header});
    const auto foreign = [&](const std::string& name) {
        return support::parse_number<double>(name) && std::ranges::count(points->names, name) == 0;
    };
    if (request.header && points != nullptr && points->is_text() && std::ranges::any_of(t.names, foreign)) {
        t = read_table(file, {.progress = !request.quiet, .no_header = true});
    }
    return t;
}

std::optional<table> queries_in(const knn_request& request, const table* points) {
    if (request.queries.empty()) return std::nullopt;
    return table_in(request, open_input(request.queries), points);
}

template <real Scalar>
std::size_t queries_without_data(const search_input<Scalar>& input) {
    if (const auto* const queries = std::get_if<row_matrix<Scalar>>(&input.queries)) return rows_without_data(*queries);
    return input.points ? rows_without_data(*input.points) : 0;
}

template <real Scalar>
void search_and_write(const knn_request& request, const search_input<Scalar>& input,
                      const std::optional<prediction>& predicted = {}) {
    const answer<Scalar> found = search(request, input);
    if (!request.searches()) return;
    outputs out(!request.quiet);
    const std::string score = predicted ? predicted->write(found, queries_without_data(input), out) : "";
    std::visit([&](const auto& result) { write_answer(request, result, out); }, found);
    out.commit();
    if (request.out.empty()) {
        std::cerr << score;
    } else {
        out.text("", score, 0, {});
    }
}

template <real Scalar>
void from_tree(const knn_request& request, const support::mapped_file& file) {
    const knn::metric_kind metric = metric_kind_for(request, knn::describe_saved_tree(file).metric);
    const auto queries = queries_in(request, nullptr);
    require(!request.standardizes() && !request.predicts(), request.points,
            ": a saved tree holds only coordinates; to standardise or predict, name the table instead");
    search_input<Scalar> input{.tree = file};
    if (queries) {
        require(queries->names.size() <= 1 || !queries->coordinates.empty() || !request.columns.empty(),
                request.queries,
                ": a saved tree has no names to match these columns by; list them with --columns, in the tree's order");
        const auto columns =
            without_radius(request, *queries, *queries, pick_columns(*queries, request.columns, std::nullopt));
        if (metric == knn::metric_kind::great_circle) require_longitude_first(*queries, columns);
        const auto take = [&](auto coordinates) {
            input.radii = read_radii(request, *queries, coordinates);
            input.queries = std::move(coordinates);
        };
        queries->is_single_precision(columns) ? take(read_coordinates<float>(*queries, columns))
                                              : take(read_coordinates<double>(*queries, columns));
        if (metric == knn::metric_kind::cosine) blank_zero_rows(request, input);
    }
    require(queries || (request.columns.empty() && !request.radius_column),
            "with a saved tree, --columns and --radius-column pick from --queries");
    search_and_write(request, input);
}

/// As --standardize or --standardize-by asks, if either does.
void standardize_as_asked(const knn_request& request, const table& points, const std::vector<std::size_t>& columns,
                          search_input<double>& input) {
    if (request.standardize && input.points) standardize(*input.points, input);
    if (request.standardize_by.empty()) return;
    const table basis = table_in(request, open_input(request.standardize_by), &points);
    basis.file.require(basis.rows > 0, "there are no points in it");
    standardize(read_coordinates<double>(basis, match_columns(basis, points, columns)), input);
}

void from_table(const knn_request& request, const table& points) {
    const auto queries = queries_in(request, &points);
    points.file.require(points.rows > 0, "there are no points in it");
    const auto& target = request.classify ? request.classify : request.regress;
    const auto label = target ? std::optional(find_column(points, *target)) : std::nullopt;
    const table& asked = queries ? *queries : points;
    const auto columns = without_radius(request, points, asked, pick_columns(points, request.columns, label));
    const auto query_columns = queries ? match_beside_radius(request, *queries, points, columns) : columns;
    const knn::metric_kind metric = metric_kind_for(request);
    const bool on_sphere = metric == knn::metric_kind::great_circle;
    if (on_sphere) require_longitude_first(points, columns);
    if (on_sphere && queries) require_longitude_first(*queries, query_columns);
    const auto run = [&]<real Scalar>(Scalar /*example*/) {
        search_input<Scalar> input{.points = read_coordinates<Scalar>(points, columns)};
        if (queries) input.queries = read_coordinates<Scalar>(*queries, query_columns);
        input.radii = read_radii(request, asked, queries ? std::get<row_matrix<Scalar>>(input.queries) : *input.points);
        if constexpr (std::same_as<Scalar, double>) standardize_as_asked(request, points, columns, input);
        if (metric == knn::metric_kind::cosine) blank_zero_rows(request, input);
        std::optional<prediction> predicted;
        if (label) input.left_out = predicted.emplace(request, points, asked, *label).unlabeled();
        require(input.left_out.empty() || request.save_tree.empty(), "--save-tree would lose the ",
                input.left_out.size(),
                " points that have nothing to predict from; save the tree in a run without --classify or --regress");
        search_and_write(request, input, predicted);
    };
    const bool single =
        points.is_single_precision(columns) && (!queries || queries->is_single_precision(query_columns));
    single && !request.standardizes() && !on_sphere ? run(float{}) : run(double{});
}

} // namespace

exit_status find_neighbors(const knn_request& request) {
    check_usage(request);
    const support::mapped_file file = open_input(request.points);
    if (!knn::is_saved_tree(file) && extension_of(request.points) != ".tree") {
        from_table(request, table_in(request, file));
    } else if (knn::describe_saved_tree(file).scalar == knn::scalar_kind::float32) {
        from_tree<float>(request, file);
    } else {
        from_tree<double>(request, file);
    }
    return exit_status::done;
}

} // namespace starling::cli
