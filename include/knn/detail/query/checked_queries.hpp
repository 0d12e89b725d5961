#pragma once

#include <knn/detail/query/call_context.hpp>
#include <knn/detail/query/matrix_input.hpp>
#include <knn/detail/query/point_store.hpp>
#include <knn/detail/query/present_rows.hpp>
#include <knn/detail/query/searcher.hpp>
#include <knn/detail/query/validation.hpp>
#include <knn/options.hpp>

#include <Eigen/Core>

#include <cstddef>
#include <string_view>

namespace starling::knn::detail {

/// A batch of valid queries in the index's number type and embedding. Searches see only the rows that have data.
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

    [[nodiscard]] std::string_view call() const { return context_.call(); }

    /// The number of queries, with those that have no data.
    [[nodiscard]] Eigen::Index size() const { return static_cast<Eigen::Index>(input_.view().size); }

    [[nodiscard]] const present_rows<Scalar>& present() const { return present_; }

    /// The writer's query i is row i of `present()`.
    template <searcher Searcher, result_writer Writer>
    void search(const Searcher& index, const Writer& writer) const {
        search_batch(index, present_.view(), writer, context_, shows_progress_);
    }

private:
    template <class Derived>
    static matrix_input<Scalar> converted(const call_context& context, const point_store<Scalar>& store,
                                          const Eigen::DenseBase<Derived>& queries, const query_options& options) {
        require_columns(context.call(), queries.cols(), store.columns());
        const embedding_options embedded{store.embedded, options.skip_missing || store.skip_missing, &context};
        return {{context.call(), "queries"}, queries, &store.box, embedded};
    }

    call_context context_;
    bool shows_progress_;
    matrix_input<Scalar> input_;
    present_rows<Scalar> present_;
};

} // namespace starling::knn::detail
