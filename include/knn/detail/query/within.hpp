#pragma once

#include <knn/detail/query/checked_queries.hpp>
#include <knn/detail/query/count_collector.hpp>
#include <knn/detail/query/nearest.hpp>
#include <knn/detail/query/results.hpp>
#include <knn/detail/query/searcher.hpp>
#include <knn/neighbors.hpp>
#include <starling/support/memory.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <string_view>

// The points within a radius of each of a batch of queries.
namespace starling::knn::detail {

/// Refuses lists as soon as those counted so far cannot fit in memory, since counting them all could take hours.
class list_memory_check {
public:
    list_memory_check(std::string_view call, std::size_t entry_bytes) : call_(call), entry_bytes_(entry_bytes) {}

    /// Short lists are quick to count, and are left to the check of the total.
    void add(std::size_t entries) {
        if (entries < 1024) return;
        const std::size_t total = entries_.fetch_add(entries, std::memory_order_relaxed) + entries;
        require_memory(static_cast<double>(total * entry_bytes_), call_, ": the first ", total, " neighbours alone");
    }

private:
    std::string_view call_;
    std::size_t entry_bytes_;
    std::atomic<std::size_t> entries_ = 0;
};

/// Writes how many points lie within a radius of each query, up to `most`.
template <real Scalar>
struct count_writer {
    template <key_kernel Kernel>
    using collector_type = count_collector<Kernel>;

    Eigen::Index* counts = nullptr;
    Scalar radius = 0;
    std::size_t most = 0;
    list_memory_check* memory = nullptr; ///< set if the points are to be listed

    void prefetch(std::size_t i) const { support::prefetch<true>(counts + i, 1); }

    template <key_kernel Kernel>
    void start(count_collector<Kernel>& c, std::size_t /*i*/, const Scalar* query) const {
        c.start(query, radius, most);
    }

    template <key_kernel Kernel>
    void finish(count_collector<Kernel>& c, std::size_t i) const {
        counts[i] = static_cast<Eigen::Index>(c.finish());
        if (memory != nullptr) memory->add(c.finish());
    }
};

template <real Scalar>
Scalar checked_radius(std::string_view call, double radius) {
    require_at_least(call, "radius", radius, 0);
    return rounded<Scalar>(radius);
}

template <searcher Searcher, real Scalar>
Eigen::VectorX<Eigen::Index> count_within(const Searcher& index, const checked_queries<Scalar>& queries,
                                          double radius) {
    const auto limit = checked_radius<Scalar>(queries.call(), radius);
    Eigen::VectorX<Eigen::Index> counts(queries.size());
    if (index.store().size == 0) std::fill_n(counts.data(), counts.size(), 0);
    queries.search(index, count_writer<Scalar>{counts.data(), limit, index.store().size});
    queries.present().spread(counts.data(), 1, Eigen::Index{0});
    return counts;
}

/// Up to `most` neighbours for each query, in two passes. The first counts them, which gives each list its place and
/// refuses a result that is too large before it is made. The second is a search for exactly that many nearest.
template <searcher Searcher, real Scalar>
neighbor_lists<Scalar> find_within(const Searcher& index, const checked_queries<Scalar>& queries, std::size_t most,
                                   double radius) {
    const auto limit = checked_radius<Scalar>(queries.call(), radius);
    const Eigen::Index size = queries.size();
    neighbor_lists<Scalar> found;
    found.offsets.resize(size + 1);
    Eigen::Index* const offsets = found.offsets.data();
    std::fill_n(offsets, size + 1, 0);
    list_memory_check memory(queries.call(), sizeof(Eigen::Index) + sizeof(Scalar));
    queries.search(index, count_writer<Scalar>{offsets + 1, limit, most, &memory});
    for (Eigen::Index i = 0; i < size; ++i) offsets[i + 1] += offsets[i];

    allocate(queries.call(), found, offsets[size], 1, index.store().all_rows());
    queries.search(index, nearest_writer<Scalar>{.indices = found.indices.data(),
                                                 .distances = found.distances.data(),
                                                 .offsets = offsets,
                                                 .radius = limit});
    if (queries.present().missing() == 0) return found;
    queries.present().spread(offsets + 1, 1, Eigen::Index{0});
    for (Eigen::Index i = 0; i < size; ++i) offsets[i + 1] = std::max(offsets[i + 1], offsets[i]);
    return found;
}

} // namespace starling::knn::detail
