#pragma once

#include <knn/detail/query/nearest_collector.hpp>
#include <knn/detail/query/points.hpp>
#include <knn/detail/query/search_bound.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace starling::knn::detail {

/// A neighbour as ranks send it, with its index among the points of all ranks. Its distance stays exact, since that and
/// the index decide its place.
struct global_neighbor {
    double distance;
    std::int64_t index;

    friend bool operator<(const global_neighbor& a, const global_neighbor& b) {
        return a.distance < b.distance || (a.distance == b.distance && a.index < b.index);
    }
};

inline constexpr global_neighbor no_global_neighbor{infinity<double>, -1};

/// Writes the `k` nearest of one rank's points for each query, padded with `no_global_neighbor`.
template <real Scalar>
struct global_neighbor_writer {
    template <key_kernel Kernel>
    using collector_type = nearest_collector<Kernel>;

    global_neighbor* nearest = nullptr;
    std::size_t k = 0;
    std::size_t available = 0; ///< the points on this rank
    const std::int64_t* index_of_slot = nullptr;
    const double* radii = nullptr; ///< if set, how far to look for each query

    void prefetch(std::size_t i) const { support::prefetch<true>(nearest + i * k, std::min<std::size_t>(k, 32)); }

    [[nodiscard]] std::size_t wanted() const { return std::min(k, available); }

    [[nodiscard]] Scalar radius_of(std::size_t i) const {
        return radii != nullptr ? rounded<Scalar>(radii[i]) : infinity<Scalar>;
    }

    template <key_kernel Kernel>
    void start(nearest_collector<Kernel>& c, std::size_t i, const Scalar* query) const {
        c.start(query, wanted(), bound_at(c.kernel(), radius_of(i)));
    }

    template <key_kernel Kernel>
    void finish(nearest_collector<Kernel>& c, std::size_t i) const {
        write(c, i, c.finish());
    }

    template <key_kernel Kernel>
    void write(nearest_collector<Kernel>& /*c*/, std::size_t i, const ranked_points& found) const {
        for (std::size_t j = 0; j < k; ++j) {
            nearest[i * k + j] =
                j < found.size ? global_neighbor{found.distance(j), index_of_slot[found.slot(j)]} : no_global_neighbor;
        }
    }
};

} // namespace starling::knn::detail
