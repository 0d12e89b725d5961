#pragma once

#include <knn/detail/query/call_context.hpp>
#include <knn/detail/query/point_store.hpp>
#include <knn/detail/query/searcher.hpp>
#include <knn/options.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace starling::knn::detail {

/// The queries of one call.
template <real Scalar>
struct query_set {
    call_context context;
    query_batch<Scalar> batch;
    std::size_t rows = 0;    ///< of the result
    std::size_t missing = 0; ///< those of them that have no query in the batch
    bool own = false;        ///< the queries are the index's points, and each leaves itself out
    bool shows_progress = false;

    template <searcher Searcher, result_writer Writer>
    void search(const Searcher& index, const Writer& writer) const {
        search_batch(index, batch, writer, context, shows_progress);
    }
};

/// `options` must outlive them.
template <real Scalar>
query_set<Scalar> own_queries(std::string_view call, const point_store<Scalar>& store, const query_options& options) {
    return {{call, options.threads, options.stop},
            {store.slots(), store.rows.data()},
            store.size + store.missing,
            store.missing,
            true,
            options.progress};
}

/// A copy of some queries of a batch.
template <real Scalar>
class query_subset {
public:
    explicit query_subset(const query_batch<Scalar>& all) : all_(all) {}

    void add(std::size_t number) {
        for (std::size_t axis = 0; axis < all_.points.dimension; ++axis) copy_.push_back(all_.points(number, axis));
        rows_.push_back(all_.row(number));
    }

    [[nodiscard]] query_batch<Scalar> batch() const {
        const std::size_t dimension = all_.points.dimension;
        return {{copy_.data(), rows_.size(), dimension, static_cast<std::ptrdiff_t>(dimension), 1}, rows_.data()};
    }

private:
    query_batch<Scalar> all_;
    std::vector<Scalar> copy_;
    std::vector<std::uint32_t> rows_;
};

} // namespace starling::knn::detail
