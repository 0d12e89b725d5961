#pragma once

#include <knn/detail/collector.hpp>
#include <knn/detail/count_collector.hpp>
#include <knn/detail/nearest_collector.hpp>
#include <knn/detail/points.hpp>
#include <starling/support/memory.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace starling::knn::detail {

/// Writes the nearest neighbours of each query.
template <measuring Gauge>
struct nearest_job {
    using scalar = typename Gauge::scalar;
    using collector_type = nearest_collector<Gauge>;

    Eigen::Index* indices = nullptr;
    scalar* distances = nullptr;
    std::size_t k = 0;
    const Eigen::Index* offsets = nullptr;   ///< if set, these give each query its own place and k
    const std::uint32_t* own_rows = nullptr; ///< if set, the queries are the index's slots, and each leaves itself out
    horizon<scalar> initial = {};

    void prefetch(std::size_t i) const {
        const place to = place_of(i);
        support::prefetch<true>(indices + to.first, std::min<std::size_t>(to.size, 64));
        support::prefetch<true>(distances + to.first, std::min<std::size_t>(to.size, 64));
    }

    void start(collector_type& c, std::size_t i, const scalar* query) const {
        const std::size_t size = place_of(i).size;
        c.start(query, own_rows != nullptr && size > 0 ? size + 1 : size, initial);
    }

    void finish(collector_type& c, std::size_t i) const {
        const place to = place_of(i);
        const std::uint32_t own = own_rows != nullptr ? own_rows[i] : no_row;
        const std::span<const measured> found = c.finish();
        for (std::size_t j = 0, from = 0; j < to.size; ++j, ++from) {
            if (from < found.size() && found[from].row == own) ++from;
            require(from < found.size(), "knn: too few neighbours were found; the metric breaks its rules");
            indices[to.first + j] = found[from].row;
            distances[to.first + j] = rounded<scalar>(found[from].distance);
        }
    }

    struct place {
        std::size_t first = 0;
        std::size_t size = 0;
    };

    [[nodiscard]] place place_of(std::size_t i) const {
        if (offsets != nullptr) {
            return {static_cast<std::size_t>(offsets[i]), static_cast<std::size_t>(offsets[i + 1] - offsets[i])};
        }
        if (own_rows != nullptr) return own_rows[i] == no_row ? place{} : place{own_rows[i] * k, k};
        return {i * k, k};
    }
};

/// Refuses lists as soon as those counted so far cannot fit in memory, since counting them all could take hours.
class list_budget {
public:
    list_budget(std::string_view call, std::size_t entry_bytes) : call_(call), entry_bytes_(entry_bytes) {}

    /// Short lists are quick to count, and are left to the check of the total.
    void spend(std::size_t entries) {
        if (entries < 1024) return;
        const std::size_t total = entries_.fetch_add(entries, std::memory_order_relaxed) + entries;
        require_memory(static_cast<double>(total * entry_bytes_), call_, ": the first ", total, " neighbours alone");
    }

private:
    std::string_view call_;
    std::size_t entry_bytes_;
    std::atomic<std::size_t> entries_ = 0;
};

/// Writes how many points lie within a radius of each query, up to `enough`.
template <measuring Gauge>
struct count_job {
    using scalar = typename Gauge::scalar;
    using collector_type = count_collector<Gauge>;

    Eigen::Index* counts = nullptr;
    scalar radius = 0;
    std::size_t enough = 0;
    list_budget* budget = nullptr; ///< set if the points are to be listed

    void prefetch(std::size_t i) const { support::prefetch<true>(counts + i, 1); }
    void start(collector_type& c, std::size_t /*i*/, const scalar* query) const { c.start(query, radius, enough); }

    void finish(collector_type& c, std::size_t i) const {
        counts[i] = static_cast<Eigen::Index>(c.finish());
        if (budget != nullptr) budget->spend(c.finish());
    }
};

} // namespace starling::knn::detail
