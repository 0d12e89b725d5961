#pragma once

#include <knn/detail/collector.hpp>
#include <knn/detail/nearest_collector.hpp>
#include <knn/detail/points.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
namespace starling::knn::detail {

/// A neighbour as it travels. Its distance stays exact, since that and its index decide its place.
struct hit {
    double distance;
    std::int64_t index;

    friend bool operator<(const hit& a, const hit& b) {
        return a.distance < b.distance || (a.distance == b.distance && a.index < b.index);
    }
};

inline constexpr hit no_hit{infinity<double>, -1};

/// Writes `k` hits for each query, of which the last may be `no_hit`.
template <measuring Gauge>
struct hit_job {
    using scalar = typename Gauge::scalar;
    using collector_type = nearest_collector<Gauge>;

    hit* hits = nullptr;
    std::size_t k = 0;
    std::size_t available = 0; ///< the points in this tree
    const std::int64_t* index_of_slot = nullptr;
    const double* bounds = nullptr; ///< if set, how far to look for each query

    void prefetch(std::size_t i) const { support::prefetch<true>(hits + i * k, std::min<std::size_t>(k, 32)); }

    void start(collector_type& c, std::size_t i, const scalar* query) const {
        c.start(query, std::min(k, available),
                bounds != nullptr ? horizon_at(c.gauge(), rounded<scalar>(bounds[i])) : horizon<scalar>{});
    }

    void finish(collector_type& c, std::size_t i) const {
        hit* to = hits + i * k;
        for (const measured& m : c.finish()) *to++ = {m.distance, index_of_slot[m.slot]};
        std::fill(to, hits + (i + 1) * k, no_hit);
    }
};

} // namespace starling::knn::detail
