#include "commands/knn/search.hpp"

#include "formats/number.hpp"

#include <knn/auto_index.hpp>
#include <knn/kd_tree.hpp>
#include <starling/detail/progress_line.hpp>

#include <algorithm>
#include <chrono>
#include <concepts>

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
answer<Scalar> ask(const knn::detail::searchable<Engine>& index, const knn_request& request,
                   const search_input<Scalar>& input) {
    const knn::query_options options{.threads = request.threads, .progress = !request.quiet};
    const Index k = std::min(request.k.value_or(index.size()), index.size());
    const auto for_queries = [&](const auto& queries) -> answer<Scalar> {
        if (!request.radius) return index.nearest(queries, request.k.value_or(0), options);
        if (request.count) return index.count_within(queries, *request.radius, options);
        return index.nearest_within(queries, k, *request.radius, options);
    };
    if (const auto* const floats = std::get_if<row_matrix<float>>(&input.queries)) return for_queries(*floats);
    if (const auto* const doubles = std::get_if<row_matrix<double>>(&input.queries)) return for_queries(*doubles);

    if (!request.radius) return request.k ? index.nearest_others(*request.k, options) : knn::neighbors<Scalar>{};
    if (!input.points) throw argument_error("--radius needs --queries when the points come as a saved tree");
    if (request.count) return counts(index.count_within(*input.points, *request.radius, options).array() - 1);
    return without_selves(index.nearest_within(*input.points, k + 1, *request.radius, options), k);
}

template <std::invocable Build>
auto with_progress(const knn_request& request, const Build& build) {
    std::optional<detail::progress_line> line;
    if (!request.quiet) line.emplace([] { return "preparing the index"; }, std::chrono::seconds(1));
    return build();
}

template <real Scalar, knn::metric Metric>
answer<Scalar> search_by(const Metric& metric, const knn_request& request, const search_input<Scalar>& input) {
    using tree_type = knn::kd_tree<Scalar, Eigen::Dynamic, Metric>;
    using index_type = knn::auto_index<Scalar, Eigen::Dynamic, Metric>;
    if (input.points && request.save_tree.empty()) {
        const auto build = [&] { return index_type(*input.points, metric, {.threads = request.threads}); };
        return ask(with_progress(request, build), request, input);
    }
    const tree_type tree = with_progress(request, [&] {
        return input.points ? tree_type(*input.points, metric, {.threads = request.threads})
                            : tree_type::open(request.points, metric);
    });
    answer<Scalar> found = ask(tree, request, input);
    if (!request.save_tree.empty()) tree.save(request.save_tree);
    return found;
}

} // namespace

template <real Scalar>
answer<Scalar> search(const knn_request& request, const search_input<Scalar>& input) {
    if (request.metric == "manhattan") return search_by(knn::manhattan{}, request, input);
    if (request.metric == "chebyshev") return search_by(knn::chebyshev{}, request, input);
    if (request.periodic.empty()) return search_by(knn::euclidean{}, request, input);
    std::vector<double> sizes;
    sizes.reserve(request.periodic.size());
    for (const std::string& size : request.periodic) sizes.push_back(read_number<double>("--periodic", size));
    return search_by(knn::periodic_box(sizes), request, input);
}

template answer<float> search(const knn_request&, const search_input<float>&);
template answer<double> search(const knn_request&, const search_input<double>&);

} // namespace starling::cli
