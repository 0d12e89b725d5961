#include "commands/knn/search.hpp"

#include "commands/knn/coordinates.hpp"
#include "formats/number.hpp"

#include <knn/auto_index.hpp>
#include <knn/kd_tree.hpp>
#include <starling/support/progress_line.hpp>

#include <algorithm>
#include <chrono>
#include <concepts>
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

template <real Scalar, knn::detail::engine Engine>
knn::neighbors<Scalar> nearest_others(const knn::detail::searchable<Engine>& index, Index k,
                                      const search_input<Scalar>& input, const knn::query_options& options) {
    knn::neighbors<Scalar> found = index.nearest_others(k, options);
    if (!input.points || input.left_out.empty()) return found;
    const auto axes = Eigen::seqN(0, index.dimension());
    const auto outsiders = index.nearest(row_matrix<Scalar>((*input.points)(input.left_out, axes)), k, options);
    found.indices(input.left_out, Eigen::seqN(0, k)) = outsiders.indices;
    found.distances(input.left_out, Eigen::seqN(0, k)) = outsiders.distances;
    return found;
}

template <real Scalar, knn::detail::engine Engine>
answer<Scalar> ask(const knn::detail::searchable<Engine>& index, const knn_request& request,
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

template <std::invocable Build>
auto with_progress(const knn_request& request, const Build& build) {
    std::optional<support::progress_line> line;
    if (!request.quiet) line.emplace("preparing the index");
    return build();
}

template <real Scalar>
row_matrix<Scalar> with_rows_blanked(row_matrix<Scalar> points, const std::vector<Index>& rows) {
    for (const Index row : rows) points(row, 0) = std::numeric_limits<Scalar>::quiet_NaN();
    return points;
}

template <real Scalar, knn::metric Metric>
answer<Scalar> search_by(const Metric& metric, const knn_request& request, const search_input<Scalar>& input) {
    using tree_type = knn::kd_tree<Scalar, Eigen::Dynamic, Metric>;
    using index_type = knn::auto_index<Scalar, Eigen::Dynamic, Metric>;
    if (input.points && request.save_tree.empty()) {
        const auto build = [&] {
            const knn::index_options options{.threads = request.threads, .skip_missing = true};
            if (input.left_out.empty()) return index_type(*input.points, metric, options);
            return index_type(with_rows_blanked(*input.points, input.left_out), metric, options);
        };
        return ask(with_progress(request, build), request, input);
    }
    const tree_type tree = with_progress(request, [&] {
        if (input.tree) return tree_type::open(*input.tree, metric);
        const bool has_gaps = rows_without_data(*input.points) > 0; // if not, the saved tree refuses NaN in C++
        return tree_type(*input.points, metric, {.threads = request.threads, .skip_missing = has_gaps});
    });
    if (input.tree)
        note_rows_without_data(request.points, static_cast<std::size_t>(tree.missing()),
                               static_cast<std::size_t>(tree.size()));
    answer<Scalar> found = ask(tree, request, input);
    if (!request.save_tree.empty()) tree.save(request.save_tree);
    return found;
}

knn::periodic_box box_in(const std::vector<std::string>& flag) {
    std::vector<double> sizes;
    sizes.reserve(flag.size());
    for (const std::string& size : flag) sizes.push_back(read_number<double>("--periodic", size));
    return knn::periodic_box(sizes);
}

} // namespace

template <real Scalar>
answer<Scalar> search(const knn_request& request, const search_input<Scalar>& input) {
    if (!request.periodic.empty()) return search_by(box_in(request.periodic), request, input);
    std::string metric = request.metric;
    if (metric.empty() && input.tree) {
        const auto saved = knn::detail::read_tree_settings(*input.tree).metric;
        if (saved.name == "periodic_box")
            return search_by(knn::detail::restored<knn::periodic_box>(*input.tree, saved), request, input);
        metric = saved.name;
    }
    if (metric == "manhattan") return search_by(knn::manhattan{}, request, input);
    if (metric == "chebyshev") return search_by(knn::chebyshev{}, request, input);
    support::require(metric.empty() || metric == "euclidean", request.points, ": the tree was saved with the metric ",
                     shown(metric), ", which this program does not have; choose one with --metric or --periodic");
    return search_by(knn::euclidean{}, request, input);
}

template answer<float> search(const knn_request&, const search_input<float>&);
template answer<double> search(const knn_request&, const search_input<double>&);

} // namespace starling::cli
