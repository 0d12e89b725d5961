#pragma once

#include <knn/detail/runtime/any_searcher.hpp>
#include <knn/index_queries.hpp>
#include <starling/matrix.hpp>

#include <memory>
#include <utility>

namespace starling::knn {

/// An any_index in its own number type, as any_index::as gives it. It has the queries of index_queries.
template <real Scalar>
class typed_index : public index_queries<detail::any_searcher<Scalar>> {
    friend class any_index;

    explicit typed_index(std::shared_ptr<const detail::any_searcher<Scalar>> built)
        : index_queries<detail::any_searcher<Scalar>>(std::move(built)) {}
};

} // namespace starling::knn
