#pragma once

#include <knn/detail/query/call_context.hpp>
#include <knn/detail/query/checked_queries.hpp>
#include <knn/detail/query/nearest_collector.hpp>
#include <knn/detail/query/point_store.hpp>
#include <knn/detail/query/results.hpp>
#include <knn/detail/query/search_bound.hpp>
#include <knn/detail/query/searcher.hpp>
#include <knn/neighbors.hpp>
#include <knn/options.hpp>
#include <starling/support/memory.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

// The k nearest neighbours of a batch of queries.
namespace starling::knn::detail {

/// Writes the nearest neighbours of each query into flat arrays.
template <real Scalar>
struct nearest_writer {
    template <key_kernel Kernel>
    using collector_type = nearest_collector<Kernel>;

    Eigen::Index* indices = nullptr;
    Scalar* distances = nullptr;
    std::size_t k = 0;
    const Eigen::Index* offsets = nullptr;   ///< if set, these give each query its own place and k
    const std::uint32_t* own_rows = nullptr; ///< if set, the queries are the index's slots, and each leaves itself out
    Scalar radius = infinity<Scalar>;        ///< all the neighbours are known to lie within it

    void prefetch(std::size_t i) const {
        const output_range to = range_of(i);
        support::prefetch<true>(indices + to.first, std::min<std::size_t>(to.size, 64));
        support::prefetch<true>(distances + to.first, std::min<std::size_t>(to.size, 64));
    }

    template <key_kernel Kernel>
    void start(nearest_collector<Kernel>& c, std::size_t i, const Scalar* query) const {
        const std::size_t size = range_of(i).size;
        c.start(query, own_rows != nullptr && size > 0 ? size + 1 : size, bound_at(c.kernel(), radius));
    }

    template <key_kernel Kernel>
    void finish(nearest_collector<Kernel>& c, std::size_t i) const {
        const output_range to = range_of(i);
        const std::uint32_t own = own_rows != nullptr ? own_rows[i] : no_row;
        const std::span<const candidate> found = c.finish();
        Eigen::Index* const index = indices + to.first;
        Scalar* const distance = distances + to.first;
        for (std::size_t j = 0, from = 0; j < to.size; ++j, ++from) {
            if (from < found.size() && found[from].row == own) ++from;
            require(from < found.size(), "knn: too few neighbours were found; the metric breaks its rules");
            index[j] = found[from].row;
            distance[j] = rounded<Scalar>(found[from].distance);
        }
    }

    struct output_range {
        std::size_t first = 0;
        std::size_t size = 0;
    };

    [[nodiscard]] output_range range_of(std::size_t i) const {
        if (offsets != nullptr) {
            return {static_cast<std::size_t>(offsets[i]), static_cast<std::size_t>(offsets[i + 1] - offsets[i])};
        }
        if (own_rows != nullptr) return own_rows[i] == no_row ? output_range{} : output_range{own_rows[i] * k, k};
        return {i * k, k};
    }
};

template <searcher Searcher, real Scalar>
neighbors<Scalar> find_nearest(const Searcher& index, const checked_queries<Scalar>& queries, Eigen::Index k) {
    const auto width = static_cast<std::size_t>(k);
    neighbors<Scalar> found;
    allocate(queries.call(), found, queries.size(), k, index.store().all_rows());
    queries.search(index, nearest_writer<Scalar>{found.indices.data(), found.distances.data(), width});
    queries.present().spread(found.indices.data(), width, no_neighbor);
    queries.present().spread(found.distances.data(), width, infinity<Scalar>);
    return found;
}

/// The queries are the store's own slots. Each looks for k + 1 neighbours, and drops itself or else the last.
template <searcher Searcher, real Scalar = typename Searcher::scalar>
neighbors<Scalar> find_nearest_others(std::string_view call, const Searcher& index, Eigen::Index k,
                                      const query_options& options) {
    const call_context context(call, options.threads, options.stop);
    const point_store<Scalar>& store = index.store();
    neighbors<Scalar> found;
    allocate(call, found, store.all_rows(), k, store.all_rows());
    if (store.missing > 0) {
        std::fill_n(found.indices.data(), found.indices.size(), no_neighbor);
        std::fill_n(found.distances.data(), found.distances.size(), infinity<Scalar>);
    }
    const nearest_writer<Scalar> writer{.indices = found.indices.data(),
                                        .distances = found.distances.data(),
                                        .k = static_cast<std::size_t>(k),
                                        .own_rows = store.rows.data()};
    search_batch(index, store.slots(), writer, context, options.progress);
    return found;
}

} // namespace starling::knn::detail
