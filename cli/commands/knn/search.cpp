#include "commands/knn/search.hpp"

#include "commands/knn/coordinates.hpp"
#include "commands/knn/metric.hpp"

#include <knn/runtime.hpp>
#include <starling/support/progress_line.hpp>

#include <algorithm>
#include <limits>

namespace starling::cli {
namespace {

using Eigen::Index;

/// Takes each point out of its own list, and keeps at most k others.
template <real Scalar>
knn::neighbor_lists<Scalar> without_selves(knn::neighbor_lists<Scalar> found, Index k) {
    Index kept = 0;
    for (Index i = 0, from = 0; i < found.size(); found.offsets[++i] = kept) {
        for (; from < found.offsets[i + 1]; ++from) {
            if (found.indices[from] == i || kept - found.offsets[i] == k) continue;
            found.indices[kept] = found.indices[from];
            found.distances[kept++] = found.distances[from];
        }
    }
    found.indices.conservativeResize(kept);
    found.distances.conservativeResize(kept);
    return found;
}

template <real Scalar>
knn::neighbors<Scalar> nearest_others(const knn::typed_index<Scalar>& index, Index k, const search_input<Scalar>& input,
                                      const knn::query_options& options) {
    knn::neighbors<Scalar> found = index.nearest_others(k, options);
    if (!input.points || input.left_out.empty()) return found;
    const auto axes = Eigen::seqN(0, index.dimension());
    const auto outsiders = index.nearest(row_matrix<Scalar>((*input.points)(input.left_out, axes)), k, options);
    found.indices(input.left_out, Eigen::seqN(0, k)) = outsiders.indices;
    found.distances(input.left_out, Eigen::seqN(0, k)) = outsiders.distances;
    return found;
}

template <real Scalar>
answer<Scalar> answer_from(const knn::typed_index<Scalar>& index, const knn_request& request,
                           const search_input<Scalar>& input) {
    const knn::query_options options{.threads = request.threads, .progress = !request.quiet, .skip_missing = true};
    const Index k = std::min(request.k.value_or(index.size()), index.size());
    const auto for_queries = [&](const auto& queries) -> answer<Scalar> {
        if (!request.radius) return index.nearest(queries, request.k.value_or(0), options);
        if (request.count) return index.count_within(queries, *request.radius, options);
        return index.nearest_within(queries, k, *request.radius, options);
    };
    if (const auto* const floats = std::get_if<row_matrix<float>>(&input.queries)) return for_queries(*floats);
    if (const auto* const doubles = std::get_if<row_matrix<double>>(&input.queries)) return for_queries(*doubles);

    if (!request.radius)
        return request.k ? nearest_others(index, *request.k, input, options) : knn::neighbors<Scalar>{};
    if (!input.points) throw argument_error("--radius needs --queries when the points come as a saved tree");
    if (request.count)
        return neighbor_counts((index.count_within(*input.points, *request.radius, options).array() - 1).max(0));
    return without_selves(index.nearest_within(*input.points, k + 1, *request.radius, options), k);
}

template <real Scalar>
row_matrix<Scalar> with_rows_blanked(row_matrix<Scalar> points, const std::vector<Index>& rows) {
    for (const Index row : rows) points(row, 0) = std::numeric_limits<Scalar>::quiet_NaN();
    return points;
}

knn::any_index opened_index(const knn_request& request, const support::mapped_file& file) {
    if (const auto metric = metric_in(request)) return knn::any_index::open(file, *metric);
    const knn::saved_tree_info saved = knn::describe_saved_tree(file);
    support::require(saved.metric.has_value(), request.points, ": the tree was saved with the metric ",
                     shown(saved.metric_name),
                     ", which this program does not have; choose one with --metric or --periodic");
    return knn::any_index::open(file);
}

template <real Scalar>
knn::any_index built_index(const knn_request& request, const row_matrix<Scalar>& points,
                           const std::vector<Index>& left_out) {
    // A tree that is saved from points without gaps refuses queries with gaps when it is opened from C++.
    const bool saves = !request.save_tree.empty();
    const knn::index_settings settings{.kind = saves ? knn::index_kind::tree : knn::index_kind::automatic,
                                       .metric = metric_in(request).value_or(knn::metric_settings{}),
                                       .threads = request.threads,
                                       .skip_missing = !saves || rows_without_data(points) > 0};
    if (left_out.empty()) return knn::any_index(points, settings);
    return knn::any_index(with_rows_blanked(points, left_out), settings);
}

template <real Scalar>
knn::any_index index_for(const knn_request& request, const search_input<Scalar>& input) {
    std::optional<support::progress_line> line;
    if (!request.quiet) line.emplace("preparing the index");
    if (input.points) return built_index(request, *input.points, input.left_out);
    return opened_index(request, *input.tree); // NOLINT(bugprone-unchecked-optional-access): one of the two is there
}

} // namespace

template <real Scalar>
answer<Scalar> search(const knn_request& request, const search_input<Scalar>& input) {
    const knn::any_index index = index_for(request, input);
    if (input.tree) {
        note_rows_without_data(request.points, static_cast<std::size_t>(index.missing()),
                               static_cast<std::size_t>(index.size()));
    }
    answer<Scalar> found = answer_from(index.as<Scalar>(), request, input);
    if (!request.save_tree.empty()) index.save(request.save_tree);
    return found;
}

template answer<float> search(const knn_request&, const search_input<float>&);
template answer<double> search(const knn_request&, const search_input<double>&);

} // namespace starling::cli
