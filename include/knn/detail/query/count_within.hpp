#pragma once

#include <knn/detail/query/checked_radii.hpp>
#include <knn/detail/query/distance_kernel.hpp>
#include <knn/detail/query/point_store.hpp>
#include <knn/detail/query/query_set.hpp>
#include <knn/detail/query/radius_test.hpp>
#include <knn/detail/query/search_bound.hpp>
#include <knn/detail/query/searcher.hpp>
#include <starling/support/memory.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <concepts>
#include <cstddef>

// The number of points within a radius of each of a batch of queries.
namespace starling::knn::detail {

/// Counts the points within a radius, and stops at `most`.
template <key_kernel Kernel>
class count_collector {
    using scalar = typename Kernel::scalar;

public:
    static constexpr bool takes_subtrees = true;

    explicit count_collector(const Kernel& kernel) : kernel_(kernel) {}

    [[nodiscard]] const Kernel& kernel() const { return kernel_; }
    [[nodiscard]] const search_bound<scalar>& bound() const { return bound_; }

    void start(const scalar* query, scalar radius, std::size_t most) {
        kernel_.set_query(query);
        if (radius != test_.radius) test_ = {kernel_, radius}; // the queries of a batch mostly share one
        bound_ = test_.bound;
        most_ = most;
        count_ = 0;
    }

    template <subtree Subtree>
    bool take_whole(scalar /*near*/, scalar far, const Subtree& points) {
        if (far <= test_.inside) add(points.size());
        return far <= test_.inside || count_ >= most_;
    }

    void collect(std::size_t first, std::size_t count) { add(within(first, count)); }
    void collect_identical(std::size_t first, std::size_t count) { add(within(first, 1) * count); }

    [[nodiscard]] std::size_t finish() const { return std::min(count_, most_); }

private:
    void add(std::size_t more) {
        count_ += more;
        if (count_ >= most_) bound_ = {-1, -1};
    }

    [[nodiscard]] std::size_t within(std::size_t first, std::size_t count) const {
        std::size_t found = 0;
        for_each_block(first, count, [&](std::size_t slot, mask chosen) {
            found += simd::lanes_in(test_.passed(kernel_, slot, kernel_.keys(slot), chosen));
        });
        return found;
    }

    Kernel kernel_;
    search_bound<scalar> bound_;
    radius_test<scalar> test_;
    std::size_t most_ = 0;
    std::size_t count_ = 0;
};

/// Gives `take(row, count)` how many points lie within the radius of each query, up to `most`.
template <real Scalar>
struct count_writer { // NOLINT(cppcoreguidelines-pro-type-member-init): it cannot be made without `take`
    template <key_kernel Kernel>
    using collector_type = count_collector<Kernel>;

    function_ref<void(std::size_t, std::size_t)> take;
    radius_view<Scalar> radii;
    std::size_t most = 0;
    std::size_t own = 0; ///< 1 if each query is one of the points, which does not count

    void prefetch(std::size_t /*row*/) const {}

    template <key_kernel Kernel>
    void start(count_collector<Kernel>& c, std::size_t row, const Scalar* query) const {
        c.start(query, radii[row], most + own);
    }

    template <key_kernel Kernel>
    void finish(count_collector<Kernel>& c, std::size_t row) const {
        take(row, std::max(c.finish(), own) - own);
    }
};

template <searcher Searcher, real Scalar>
Eigen::VectorX<Eigen::Index> count_within(const Searcher& index, const query_set<Scalar>& queries,
                                          radius_view<Scalar> radii) {
    Eigen::VectorX<Eigen::Index> counts(queries.rows);
    std::fill_n(counts.data(), counts.size(), 0);
    const auto take = [to = counts.data()](std::size_t row, std::size_t count) {
        to[row] = static_cast<Eigen::Index>(count);
    };
    queries.search(index, count_writer<Scalar>{take, radii, index.store().size, queries.own ? 1U : 0U});
    return counts;
}

} // namespace starling::knn::detail
