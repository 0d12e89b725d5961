#pragma once

#include <knn/detail/query/call_context.hpp>
#include <knn/detail/query/matrix_input.hpp>
#include <knn/detail/query/point_store.hpp>
#include <knn/detail/query/present_rows.hpp>
#include <knn/detail/query/query_set.hpp>
#include <knn/detail/query/searcher.hpp>
#include <knn/detail/query/validation.hpp>
#include <knn/options.hpp>

#include <Eigen/Core>

#include <cstddef>
#include <string_view>
#include <utility>

namespace starling::knn::detail {

/// A user's matrix as valid queries in the index's number type and embedding.
template <real Scalar>
class checked_queries {
public:
    /// `queries` and `options` must outlive it.
    template <searcher Searcher, class Derived>
    checked_queries(std::string_view call, const Searcher& index, const Eigen::DenseBase<Derived>& queries,
                    const query_options& options)
        : context_(call, options.threads, options.stop), shows_progress_(options.progress),
          input_(converted(context_, index.store(), queries, options)),
          present_(input_.view(), require_valid({call, "queries"}, input_.view(), index.periods(), context_,
                                                options.skip_missing || index.store().skip_missing)) {}

    /// Those that have data.
    [[nodiscard]] query_set<Scalar> set() const {
        return {context_,       {present_.view(), present_.origins()}, input_.view().size, present_.missing(), false,
                shows_progress_};
    }

private:
    template <class Derived>
    static matrix_input<Scalar> converted(const call_context& context, const point_store<Scalar>& store,
                                          const Eigen::DenseBase<Derived>& queries, const query_options& options) {
        require_columns(context.call(), queries.cols(), store.columns());
        require(std::cmp_less_equal(queries.rows(), max_points), context.call(), ": there are ", queries.rows(),
                " queries; the limit is ", max_points);
        const embedding_options embedded{store.embedded, options.skip_missing || store.skip_missing, &context};
        return {{context.call(), "queries"}, queries, {&store.box}, embedded};
    }

    call_context context_;
    bool shows_progress_;
    matrix_input<Scalar> input_;
    present_rows<Scalar> present_;
};

} // namespace starling::knn::detail
