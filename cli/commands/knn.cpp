#include "commands/knn.hpp"

#include "commands/knn/prediction.hpp"
#include "commands/knn/search.hpp"
#include "formats/input.hpp"
#include "formats/outputs.hpp"
#include "formats/tables/columns.hpp"
#include "formats/tables/table.hpp"
#include "formats/text.hpp"

#include <knn/detail/tree/file.hpp>
#include <starling/detail/require.hpp>
#include <starling/detail/threads.hpp>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <span>

namespace starling::cli {
namespace {

using detail::concat;
using detail::require;
using Eigen::Index;

/// What the parser's rules between pairs of flags cannot say.
void check_usage(const knn_request& r) {
    const bool arrays = !r.indices.empty() || !r.distances.empty();
    const bool predicts = r.classify || r.regress;
    require(r.k || r.radius || (!r.save_tree.empty() && !arrays && !predicts && r.out.empty() && r.queries.empty()),
            "say what to look for, with -k or --radius");
    if (r.k) detail::require_at_least("knn", "-k", *r.k, 1);
    if (r.radius) detail::require_at_least("knn", "--radius", *r.radius, 0);
    static_cast<void>(detail::thread_count("knn", r.threads));
    require(!arrays || !r.radius || !r.offsets.empty(),
            "with --radius the lists differ in length; add --offsets for where each starts, or use --out");
    require(r.periodic.empty() || r.metric == "euclidean", "--periodic goes only with the euclidean metric");
    require(predicts || r.weights == "uniform", "--weights needs --classify or --regress");
    for (const std::string& path : {r.indices, r.distances, r.offsets}) wants_npy(path);
    require(!wants_npy(r.out) || predicts || r.count, r.out,
            ": the table of neighbours is a CSV; for .npy, use --indices and --distances");
    check_outputs({r.indices, r.distances, r.offsets, r.out, r.save_tree}, {r.points, r.queries, r.standardize_by});
}

/// Takes from each column the mean of that of `basis`, which may be the points, and divides by its deviation. A
/// constant column is only shifted.
void standardize(const row_matrix<double>& basis, search_input<double>& input) {
    for (Index axis = 0; axis < basis.cols(); ++axis) {
        const auto x = basis.col(axis).array();
        const double mean = x[0] + (x - x[0]).mean();
        const double deviation = (x - mean).matrix().stableNorm() / std::sqrt(static_cast<double>(x.size()));
        const auto apply = [&](row_matrix<double>& m) {
            m.col(axis) = (m.col(axis).array() - mean) / (deviation > 0 ? deviation : 1);
        };
        if (input.points) apply(*input.points);
        if (auto* const queries = std::get_if<row_matrix<double>>(&input.queries)) apply(*queries);
    }
}

/// With --header, a first row that has numbers which are not among the `points`' names is data all the same.
table table_in(const knn_request& request, const detail::mapped_file& file, const table* points = nullptr) {
    table t = read_table(file, {.header = request.header, .progress = !request.quiet});
    const auto foreign = [&](const std::string& name) {
        return detail::parse_number<double>(name) && std::ranges::count(points->names, name) == 0;
    };
    if (request.header && points != nullptr && points->is_text() && std::ranges::any_of(t.names, foreign)) {
        t = read_table(file, {.progress = !request.quiet});
    }
    return t;
}

std::optional<table> queries_in(const knn_request& request, const table* points) {
    if (request.queries.empty()) return std::nullopt;
    return table_in(request, open_input(request.queries), points);
}

template <class Derived>
auto all_of(const Eigen::PlainObjectBase<Derived>& matrix) {
    return std::span(matrix.data(), static_cast<std::size_t>(matrix.size()));
}

/// Writes the arrays that were asked for, and a row for each neighbour unless something else was.
template <class Found, std::invocable<Index> Start>
void write_neighbors(const knn_request& request, const Found& found, const std::vector<std::size_t>& shape,
                     std::size_t queries, const Start& start_of, outputs& out) {
    const auto indices = all_of(found.indices);
    const auto distances = all_of(found.distances);
    if (!request.indices.empty()) out.array(request.indices, indices, shape);
    if (!request.distances.empty()) out.array(request.distances, distances, shape);
    const bool arrays = !request.indices.empty() || !request.distances.empty() || !request.offsets.empty();
    if (request.classify || request.regress || (arrays && request.out.empty())) return;
    out.text(request.out, "query,index,distance\n", queries, [&](std::size_t i, std::string& to) {
        const auto query = static_cast<Index>(i);
        for (auto j = static_cast<std::size_t>(start_of(query)); std::cmp_less(j, start_of(query + 1)); ++j) {
            to += concat(i, ",", indices[j], ",", distances[j], "\n");
        }
    });
}

template <real Scalar>
void write(const knn_request& request, const knn::neighbors<Scalar>& found, outputs& out) {
    const auto queries = static_cast<std::size_t>(found.indices.rows());
    const Index k = found.indices.cols();
    write_neighbors(
        request, found, {queries, static_cast<std::size_t>(k)}, queries, [k](Index i) { return i * k; }, out);
}

template <real Scalar>
void write(const knn_request& request, const knn::neighbor_lists<Scalar>& found, outputs& out) {
    const auto queries = static_cast<std::size_t>(found.size());
    if (!request.offsets.empty()) out.array(request.offsets, all_of(found.offsets), {queries + 1});
    const auto start_of = [&](Index i) { return found.offsets[i]; };
    write_neighbors(request, found, {all_of(found.indices).size()}, queries, start_of, out);
}

void write(const knn_request& request, const counts& found, outputs& out) {
    const auto all = all_of(found);
    if (wants_npy(request.out)) return out.array(request.out, all, {all.size()});
    out.text(request.out, "count\n", all.size(), [&](std::size_t i, std::string& to) { to += concat(all[i], "\n"); });
}

template <real Scalar>
void search_and_write(const knn_request& request, const search_input<Scalar>& input,
                      const std::optional<prediction>& predicted = {}) {
    const answer<Scalar> found = search(request, input);
    if (!request.k && !request.radius) return;
    outputs out(!request.quiet);
    const std::string score = predicted ? predicted->write(found, out) : "";
    std::visit([&](const auto& result) { write(request, result, out); }, found);
    out.commit();
    if (request.out.empty()) {
        std::cerr << score;
    } else {
        out.text("", score, 0, {});
    }
}

template <real Scalar>
void from_tree(const knn_request& request) {
    const auto queries = queries_in(request, nullptr);
    require(!request.standardizes() && !request.classify && !request.regress, request.points,
            ": a saved tree holds only coordinates; to standardise or predict, name the table instead");
    search_input<Scalar> input;
    if (queries) {
        require(queries->names.size() <= 1 || !queries->coordinates.empty() || !request.columns.empty(),
                request.queries,
                ": a saved tree has no names to match these columns by; list them with --columns, in the tree's order");
        const auto columns = pick_columns(*queries, request.columns, std::nullopt);
        if (queries->is_single_precision(columns)) {
            input.queries = queries->numbers<float>(columns);
        } else {
            input.queries = queries->numbers<double>(columns);
        }
    }
    require(queries || request.columns.empty(), "with a saved tree, --columns picks from --queries");
    search_and_write(request, input);
}

void from_table(const knn_request& request, const table& points) {
    const auto queries = queries_in(request, &points);
    points.file.require(points.rows > 0, "there are no points in it");
    const auto& target = request.classify ? request.classify : request.regress;
    const auto label = target ? std::optional(find_column(points, *target)) : std::nullopt;
    const auto columns = pick_columns(points, request.columns, label);
    const auto query_columns = queries ? match_columns(*queries, points, columns) : columns;
    const auto run = [&]<real Scalar>(Scalar /*example*/) {
        search_input<Scalar> input{points.numbers<Scalar>(columns), {}};
        if (queries) input.queries = queries->numbers<Scalar>(query_columns);
        if constexpr (std::same_as<Scalar, double>) {
            if (request.standardize) standardize(*input.points, input);
            if (!request.standardize_by.empty()) {
                const table basis = table_in(request, open_input(request.standardize_by), &points);
                basis.file.require(basis.rows > 0, "there are no points in it");
                standardize(basis.numbers<double>(match_columns(basis, points, columns)), input);
            }
        }
        std::optional<prediction> predicted;
        if (label) predicted.emplace(request, points, queries ? *queries : points, *label);
        search_and_write(request, input, predicted);
    };
    const bool single =
        points.is_single_precision(columns) && (!queries || queries->is_single_precision(query_columns));
    single && !request.standardizes() ? run(float{}) : run(double{});
}

} // namespace

exit_status find_neighbors(const knn_request& request) {
    check_usage(request);
    const detail::mapped_file file = open_input(request.points);
    if (!file.bytes().starts_with(knn::detail::tree_magic) && extension_of(request.points) != ".tree") {
        from_table(request, table_in(request, file));
    } else if (knn::detail::read_tree_header(file).scalar_bytes == sizeof(float)) {
        from_tree<float>(request);
    } else {
        from_tree<double>(request);
    }
    return exit_status::done;
}

} // namespace starling::cli
