#include "commands/knn/search.hpp"

#include "commands/knn/coordinates.hpp"
#include "commands/knn/metric.hpp"
#include "commands/knn/radii.hpp"
#include "formats/outputs.hpp"

#include <knn/runtime.hpp>
#include <starling/support/progress_line.hpp>

#include <limits>

namespace starling::cli {
namespace {

using Eigen::Index;

template <real Scalar>
row_matrix<Scalar> left_out_points(const search_input<Scalar>& input) {
    const row_matrix<Scalar>& points = *input.points; // NOLINT(bugprone-unchecked-optional-access): a tree has none
    return points(input.left_out, Eigen::seqN(0, points.cols()));
}

/// The index has no data for the points that are left out, so they search as queries.
template <real Scalar>
knn::neighbors<Scalar> nearest_others(const knn::typed_index<Scalar>& index, Index k, const search_input<Scalar>& input,
                                      const knn::query_options& options) {
    knn::neighbors<Scalar> found = index.nearest_others(k, options);
    if (input.left_out.empty()) return found;
    const auto outsiders = index.nearest(left_out_points(input), k, options);
    found.indices(input.left_out, Eigen::seqN(0, k)) = outsiders.indices;
    found.distances(input.left_out, Eigen::seqN(0, k)) = outsiders.distances;
    return found;
}

/// The same within a radius.
template <real Scalar>
knn::neighbor_lists<Scalar> others_within(const knn::typed_index<Scalar>& index, Index k, const knn::radii& radius,
                                          const search_input<Scalar>& input, const knn::query_options& options) {
    knn::neighbor_lists<Scalar> own = index.nearest_within(knn::others, k, radius, options);
    if (input.left_out.empty()) return own;
    std::vector<double> radii;
    radii.reserve(input.left_out.size());
    for (const Index row : input.left_out)
        radii.push_back(radius.values()[radius.is_one() ? 0 : static_cast<std::size_t>(row)]);
    const auto outsiders = index.nearest_within(left_out_points(input), k, radii, options);
    knn::neighbor_lists<Scalar> all{.offsets = own.offsets,
                                    .indices = Eigen::VectorX<Index>(own.indices.size() + outsiders.indices.size()),
                                    .distances = Eigen::VectorX<Scalar>(own.indices.size() + outsiders.indices.size()),
                                    .searched = own.searched};
    for (Index i = 0, next = 0; i < own.size(); ++i) {
        const bool is_out = next < outsiders.size() && input.left_out[static_cast<std::size_t>(next)] == i;
        const knn::neighbor_lists<Scalar>& from = is_out ? outsiders : own;
        const Index list = is_out ? next++ : i;
        all.offsets[i + 1] = all.offsets[i] + from.count(list);
        all.indices.segment(all.offsets[i], from.count(list)) = from.indices_of(list);
        all.distances.segment(all.offsets[i], from.count(list)) = from.distances_of(list);
    }
    return all;
}

template <real Scalar, knn::query_rows Queries>
answer<Scalar> answer_for(const knn::typed_index<Scalar>& index, const Queries& queries, const knn_request& request,
                          const search_input<Scalar>& input) {
    const knn::query_options options{.threads = request.threads, .progress = !request.quiet, .skip_missing = true};
    if (const std::vector<double> radii = pair_radii(request); !radii.empty())
        return pair_counts{radii, index.count_pairs(queries, radii, options)};
    const Index k = request.k.value_or(index.size());
    if (!request.has_radius()) {
        if constexpr (knn::dense<Queries>) return index.nearest(queries, k, options);
        return request.k ? nearest_others(index, k, input, options) : knn::neighbors<Scalar>{};
    }
    const knn::radii radius = request.radius ? knn::radii(*request.radius) : knn::radii(input.radii);
    if (request.count) return index.count_within(queries, radius, options);
    if (request.groups) return index.friends_of_friends(radius.values()[0], options);
    if (request.k || request.predicts()) {
        if constexpr (knn::dense<Queries>) return index.nearest_within(queries, k, radius, options);
        return others_within(index, k, radius, input, options);
    }
    Index rows = index.size();
    if constexpr (knn::dense<Queries>) rows = queries.rows();
    knn::query_options listing = options;
    listing.progress = options.progress && (request.wants_arrays() || !prints_to_terminal(request.out));
    return list_stream<Scalar>{
        static_cast<std::size_t>(rows),
        [=, &queries] { return static_cast<std::size_t>(index.count_within(queries, radius, options).sum()); },
        [=, &queries](const auto& visit) { index.for_each_within(queries, radius, visit, listing); }};
}

template <real Scalar>
answer<Scalar> answer_from(const knn::typed_index<Scalar>& index, const knn_request& request,
                           const search_input<Scalar>& input) {
    if (const auto* const floats = std::get_if<row_matrix<float>>(&input.queries))
        return answer_for(index, *floats, request, input);
    if (const auto* const doubles = std::get_if<row_matrix<double>>(&input.queries))
        return answer_for(index, *doubles, request, input);
    return answer_for(index, knn::others, request, input);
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
