#pragma once

#include <knn/detail/query/checked_radii.hpp>
#include <knn/detail/query/list_store.hpp>
#include <knn/detail/query/nearest_collector.hpp>
#include <knn/detail/query/point_store.hpp>
#include <knn/detail/query/search_bound.hpp>
#include <starling/support/memory.hpp>
#include <starling/support/require.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace starling::knn::detail {

/// Which points a query that is one of them leaves out.
enum class left_out : std::uint8_t { none, itself, rows_up_to_its_own };

/// Writes the `k` nearest neighbours of each query: into two matrices, or those within its radius into lists.
template <real Scalar>
struct nearest_writer {
    template <key_kernel Kernel>
    struct collector_type : nearest_collector<Kernel> {
        using nearest_collector<Kernel>::nearest_collector;
        typename list_store<Scalar>::blocks* blocks = nullptr;
    };

    std::size_t k = 0;
    left_out leaves = left_out::none;
    Eigen::Index* indices = nullptr;
    Scalar* distances = nullptr;
    list_store<Scalar>* lists = nullptr; ///< set in the place of the matrices
    radius_view<Scalar> radii = {};

    [[nodiscard]] std::size_t wanted() const { return k > 0 && leaves != left_out::none ? k + 1 : k; }
    [[nodiscard]] Scalar radius_of(std::size_t row) const { return radii[row]; }

    void prefetch(std::size_t row) const {
        if (lists != nullptr) return lists->prefetch(row);
        support::prefetch<true>(indices + row * k, std::min<std::size_t>(k, 64));
        support::prefetch<true>(distances + row * k, std::min<std::size_t>(k, 64));
    }

    template <key_kernel Kernel>
    void start(collector_type<Kernel>& c, std::size_t row, const Scalar* query) const {
        c.start(query, wanted(), bound_at(c.kernel(), radii[row]));
    }

    template <key_kernel Kernel>
    void finish(collector_type<Kernel>& c, std::size_t row) const {
        write(c, row, c.finish());
    }

    template <key_kernel Kernel>
    STARLING_INLINE void write(collector_type<Kernel>& c, std::size_t row, const ranked_points& found) const {
        lists != nullptr ? write_list(c.blocks, row, found) : write_row(row, found);
    }

private:
    STARLING_INLINE void write_row(std::size_t row, const ranked_points found) const {
        require(found.size == wanted(), "knn: too few neighbours were found; the metric breaks its rules");
        const std::size_t width = k;
        Eigen::Index* const index = indices + row * width;
        Scalar* const distance = distances + row * width;
        std::size_t own = leaves == left_out::none ? width : 0; // its rank, which is 0 unless it has copies
        while (own < width && found.row(own) != row) ++own;
        const auto copy = [&](std::size_t begin, std::size_t end, std::size_t skipped) {
            for (std::size_t j = begin; j < end; ++j) {
                index[j] = found.row(j + skipped);
                distance[j] = rounded<Scalar>(found.distance(j + skipped));
            }
        };
        copy(0, own, 0);
        copy(own, width, 1);
    }

    STARLING_INLINE void write_list(typename list_store<Scalar>::blocks*& blocks, std::size_t row,
                                    const ranked_points found) const {
        const std::size_t size = found.within(radii[row]);
        const std::size_t first_out = leaves == left_out::itself ? row : 0;
        const std::size_t count_out = leaves == left_out::none ? 0 : row + 1 - first_out;
        auto* const list = lists->room(blocks, size);
        std::size_t kept = 0;
        for (std::size_t from = 0; from < size; ++from) {
            const std::uint32_t next = found.row(from);
            list[kept] = {next, rounded<Scalar>(found.distance(from))};
            kept += next - first_out >= count_out ? 1U : 0U;
        }
        lists->keep(*blocks, row, std::min(kept, k));
    }
};

} // namespace starling::knn::detail
