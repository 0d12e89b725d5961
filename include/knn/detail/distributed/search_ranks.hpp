#pragma once

#include <knn/detail/distributed/query_pipeline.hpp>
#include <knn/detail/distributed/rank_state.hpp>
#include <knn/detail/query/call_context.hpp>
#include <knn/detail/query/matrix_input.hpp>
#include <knn/detail/query/results.hpp>
#include <knn/detail/query/validation.hpp>
#include <knn/neighbors.hpp>
#include <knn/options.hpp>
#include <starling/detail/mpi/collectives.hpp>

#include <Eigen/Core>

#include <cstdint>
#include <optional>

namespace starling::knn::detail {

/// Collective. Checks the queries of all ranks, and answers them.
template <real Scalar, int Dim, metric Metric, class Derived>
traffic search_ranks(const rank_state<Scalar, Dim, Metric>& state, const Eigen::DenseBase<Derived>& queries,
                     Eigen::Index k, const query_options& options, neighbors<Scalar>& found) {
    constexpr input_name name = rank_input_name("knn::nearest", "queries");
    const auto largest_k = mpi::reduced<std::int64_t>(state.ranks, k, MPI_MAX);
    std::optional<call_context> context;
    std::optional<matrix_input<Scalar>> input;
    state.ranks.together([&] {
        require_no_skipping(name.call, options.skip_missing);
        if (k < 0 || k > state.firsts.back()) refuse_k(name.call, k, state.firsts.back());
        require_setting(k == largest_k, name.call, "k", k, ", but another rank has ", largest_k, "; give all the same");
        if (queries.rows() > 0) require_columns(name.call, queries.cols(), state.columns);
        context.emplace(name.call, rank_threads(options.threads), options.stop);
        input.emplace(name, queries, data_extent{&state.box}, embedding_options{state.embedded, false, &*context});
        require_valid(name, input->view(), state.searcher().periods(), *context);
        allocate(name.call, found, queries.rows(), k, state.firsts.back());
    });
    if (k == 0) return {};
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access)
    return query_pipeline(state, input->view(), found, *context).run(options.progress && state.ranks.rank() == 0);
}

} // namespace starling::knn::detail
