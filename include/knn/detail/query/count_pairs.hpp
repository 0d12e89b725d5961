#pragma once

#include <knn/detail/query/distance_kernel.hpp>
#include <knn/detail/query/per_collector.hpp>
#include <knn/detail/query/point_store.hpp>
#include <knn/detail/query/query_set.hpp>
#include <knn/detail/query/radius_test.hpp>
#include <knn/detail/query/search_bound.hpp>
#include <knn/detail/query/searcher.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

// The number of pairs within each of many radii.
namespace starling::knn::detail {

/// For each of some rising radii, the pairs that lie within it and within no smaller one. The last is for the rest.
using pair_bins = std::vector<std::uint64_t>;

/// Adds the points around one query after another to their bins. A subtree is taken whole if no radius cuts its box.
template <key_kernel Kernel>
class pair_collector {
    using scalar = typename Kernel::scalar;

public:
    static constexpr bool takes_subtrees = true;

    explicit pair_collector(const Kernel& kernel) : kernel_(kernel) {}

    [[nodiscard]] const Kernel& kernel() const { return kernel_; }
    [[nodiscard]] const search_bound<scalar>& bound() const { return tests_.back().bound; }

    /// `radii` rise, and are the same for every query.
    void start(const scalar* query, std::span<const scalar> radii, per_collector<pair_bins>& all) {
        kernel_.set_query(query);
        if (bins_ == nullptr) {
            all.of(bins_).resize(radii.size() + 1 + cache_line); // the rest keeps other threads' bins away
            for (const scalar radius : radii) tests_.emplace_back(kernel_, radius);
        }
        first_ = 0;
        last_ = tests_.size();
    }

    template <subtree Subtree>
    bool take_whole(scalar near, scalar far, const Subtree& points) {
        first_ = first_test([&](const radius_test<scalar>& test) { return near <= test.bound.max_key; });
        last_ = first_test([&](const radius_test<scalar>& test) { return far <= test.inside; });
        if (first_ < last_) return false;
        (*bins_)[last_] += points.size();
        return true;
    }

    void collect(std::size_t first, std::size_t count) { add(first, count, 1); }
    void collect_identical(std::size_t first, std::size_t count) { add(first, 1, count); }

private:
    template <std::predicate<radius_test<scalar>> Holds>
    [[nodiscard]] std::size_t first_test(const Holds& holds) const {
        const auto fails = [&](const radius_test<scalar>& test) { return !holds(test); };
        return static_cast<std::size_t>(std::ranges::partition_point(tests_, fails) - tests_.begin());
    }

    /// From the largest radius down, until no point of the block is left.
    void add(std::size_t first, std::size_t count, std::size_t copies) {
        std::uint64_t* const bins = bins_->data();
        const radius_test<scalar>* const tests = tests_.data();
        const std::size_t smallest = first_;
        const std::size_t beyond = last_;
        for_each_block(first, count, [&](std::size_t slot, mask left) {
            const pack<scalar> keys = kernel_.keys(slot);
            std::size_t bin = beyond;
            for (; bin > smallest && left != 0; --bin) {
                const mask within = tests[bin - 1].passed(kernel_, slot, keys, left);
                bins[bin] += simd::lanes_in(left ^ within) * copies;
                left = within;
            }
            bins[bin] += simd::lanes_in(left) * copies;
        });
    }

    Kernel kernel_;
    std::vector<radius_test<scalar>> tests_;
    pair_bins* bins_ = nullptr;
    std::size_t first_ = 0; ///< the radii from this up to `last_` cut the leaf at hand
    std::size_t last_ = 0;
};

template <real Scalar>
struct pair_writer {
    template <key_kernel Kernel>
    using collector_type = pair_collector<Kernel>;

    std::span<const Scalar> radii;
    per_collector<pair_bins>* bins = nullptr;

    void prefetch(std::size_t /*row*/) const {}

    template <key_kernel Kernel>
    void start(pair_collector<Kernel>& c, std::size_t /*row*/, const Scalar* query) const {
        c.start(query, radii, *bins);
    }

    template <key_kernel Kernel>
    void finish(pair_collector<Kernel>& /*c*/, std::size_t /*row*/) const {}
};

/// The radii come in any order. Among an index's own points, each pair counts once.
template <searcher Searcher, real Scalar>
Eigen::VectorX<Eigen::Index> count_pairs(const Searcher& index, const query_set<Scalar>& queries,
                                         std::span<const Scalar> radii) {
    Eigen::VectorX<Eigen::Index> counts(radii.size());
    if (radii.empty()) return counts;
    std::vector<Scalar> rising(radii.begin(), radii.end());
    std::ranges::sort(rising);
    per_collector<pair_bins> bins;
    queries.search(index, pair_writer<Scalar>{rising, &bins});

    pair_bins totals(rising.size());
    bins.for_each([&](const pair_bins& own) {
        for (std::size_t r = 0; r < totals.size(); ++r) totals[r] += own[r];
    });
    std::partial_sum(totals.begin(), totals.end(), totals.begin());
    for (std::size_t r = 0; r < radii.size(); ++r) {
        const std::uint64_t total =
            totals[static_cast<std::size_t>(std::ranges::lower_bound(rising, radii[r]) - rising.begin())];
        counts.data()[r] = static_cast<Eigen::Index>(queries.own ? (total - index.store().size) / 2 : total);
    }
    return counts;
}

} // namespace starling::knn::detail
