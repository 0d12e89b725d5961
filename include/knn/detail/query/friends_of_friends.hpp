#pragma once

#include <knn/detail/query/disjoint_sets.hpp>
#include <knn/detail/query/distance_kernel.hpp>
#include <knn/detail/query/point_store.hpp>
#include <knn/detail/query/query_set.hpp>
#include <knn/detail/query/radius_test.hpp>
#include <knn/detail/query/search_bound.hpp>
#include <knn/detail/query/searcher.hpp>
#include <knn/neighbors.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

// The connected components of the graph that links points within a radius, without listing its edges.
namespace starling::knn::detail {

/// The groups so far.
struct linked_points {
    disjoint_sets rows;

    /// For each slot, the size of the largest subtree that starts with it and is known to lie in one group. This is
    /// what keeps a dense clump from taking quadratic time.
    std::vector<std::atomic<std::uint32_t>> in_one_group;
};

/// Joins a query's group with that of every point within the radius.
template <key_kernel Kernel>
class link_collector {
    using scalar = typename Kernel::scalar;

public:
    static constexpr bool takes_subtrees = true;

    explicit link_collector(const Kernel& kernel) : kernel_(kernel) {}

    [[nodiscard]] const Kernel& kernel() const { return kernel_; }
    [[nodiscard]] const search_bound<scalar>& bound() const { return test_.bound; }

    void start(const scalar* query, std::size_t row, scalar radius, linked_points& linked) {
        kernel_.set_query(query);
        if (radius != test_.radius) test_ = {kernel_, radius};
        linked_ = &linked;
        group_ = static_cast<std::uint32_t>(row);
    }

    template <subtree Subtree>
    bool take_whole(scalar /*near*/, scalar far, const Subtree& points) {
        const std::size_t first = points.first_slot();
        const bool is_within = far <= test_.inside;
        if (is_one_group(first, points.size())) {
            if (is_within) link(first);
            return is_within || is_linked(first);
        }
        if (!is_within) return false;
        points.for_each_leaf([&](std::size_t leaf, std::size_t count) { link_all(leaf, count); });
        set_one_group(first, points.size());
        return true;
    }

    void collect(std::size_t first, std::size_t count) {
        const bool is_one = is_one_group(first, count);
        std::size_t linked = 0;
        for_each_block(first, count, [&](std::size_t slot, mask chosen) {
            if (is_one && linked > 0) return;
            for (mask within = test_.passed(kernel_, slot, kernel_.keys(slot), chosen); within != 0;
                 within &= within - 1) {
                link(slot + static_cast<std::size_t>(std::countr_zero(within)));
                ++linked;
            }
        });
        if (is_one || 8 * linked < count) return; // looking at them all would cost more than linking has
        for (std::size_t slot = first; slot < first + count; ++slot) {
            if (!is_linked(slot)) return;
        }
        set_one_group(first, count);
    }

    void collect_identical(std::size_t first, std::size_t count) {
        const std::size_t block = first / lanes * lanes;
        if (test_.passed(kernel_, block, kernel_.keys(block), 1U << first % lanes) != 0) link_all(first, count);
    }

private:
    void link(std::size_t slot) { group_ = linked_->rows.join(group_, kernel_.row(slot)); }

    [[nodiscard]] bool is_linked(std::size_t slot) const {
        return linked_->rows.root(kernel_.row(slot)) == linked_->rows.root(group_);
    }

    void link_all(std::size_t first, std::size_t count) {
        if (is_one_group(first, count)) return link(first);
        for (std::size_t slot = first; slot < first + count; ++slot) link(slot);
        set_one_group(first, count);
    }

    [[nodiscard]] bool is_one_group(std::size_t first, std::size_t size) const {
        return linked_->in_one_group[first].load(std::memory_order_relaxed) >= size;
    }

    /// A race may keep the smaller of two sizes, which is true as well.
    void set_one_group(std::size_t first, std::size_t size) const {
        if (is_one_group(first, size)) return;
        linked_->in_one_group[first].store(static_cast<std::uint32_t>(size), std::memory_order_relaxed);
    }

    Kernel kernel_;
    radius_test<scalar> test_;
    linked_points* linked_ = nullptr;
    std::uint32_t group_ = 0; ///< a row in the query's group, near its root
};

template <real Scalar>
struct link_writer {
    template <key_kernel Kernel>
    using collector_type = link_collector<Kernel>;

    Scalar radius = 0;
    linked_points* linked = nullptr;

    void prefetch(std::size_t /*row*/) const {}

    template <key_kernel Kernel>
    void start(link_collector<Kernel>& c, std::size_t row, const Scalar* query) const {
        c.start(query, row, radius, *linked);
    }

    template <key_kernel Kernel>
    void finish(link_collector<Kernel>& /*c*/, std::size_t /*row*/) const {}
};

/// `queries` are the index's own points.
template <searcher Searcher, real Scalar>
point_groups friends_of_friends(const Searcher& index, const query_set<Scalar>& queries, Scalar radius) {
    const std::span<const std::uint32_t> rows = index.store().rows.span();
    linked_points linked{disjoint_sets(queries.rows), std::vector<std::atomic<std::uint32_t>>(rows.size())};
    queries.search(index, link_writer<Scalar>{radius, &linked});

    point_groups groups;
    groups.labels.resize(static_cast<Eigen::Index>(queries.rows));
    Eigen::Index* const labels = groups.labels.data();
    std::fill_n(labels, queries.rows, no_group);
    for (const std::uint32_t row : rows) {
        if (row != no_row) labels[row] = 0;
    }
    std::vector<Eigen::Index> sizes;
    for (std::uint32_t row = 0; row < queries.rows; ++row) {
        if (labels[row] == no_group) continue;
        const std::uint32_t root = linked.rows.root(row);
        labels[row] = root < row ? labels[root] : std::ssize(sizes);
        if (root == row) sizes.push_back(0);
        ++sizes[static_cast<std::size_t>(labels[row])];
    }
    groups.sizes.resize(std::ssize(sizes));
    std::ranges::copy(sizes, groups.sizes.data());
    return groups;
}

} // namespace starling::knn::detail
