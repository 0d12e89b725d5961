#pragma once

#include <knn/detail/query/checked_queries.hpp>
#include <knn/detail/query/nearest.hpp>
#include <knn/detail/query/nearest_to.hpp>
#include <knn/detail/query/results.hpp>
#include <knn/detail/query/searcher.hpp>
#include <knn/detail/query/within.hpp>
#include <knn/metrics.hpp>
#include <knn/neighbors.hpp>
#include <knn/options.hpp>

#include <Eigen/Core>

#include <concepts>
#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

namespace starling::knn {

/// The number type that an index deduces from a matrix: float for floats, except under great_circle, and otherwise
/// double.
template <class Matrix, class Metric = euclidean>
using scalar_for =
    std::conditional_t<std::same_as<typename Matrix::Scalar, float> && !std::same_as<Metric, great_circle>, float,
                       double>;

/// The queries of every index: the base class of kd_tree, brute_force, auto_index and typed_index.
///
/// Answers are what a plain loop in double gives on the stored points. Neighbours come nearest first, and in a tie the
/// lower row does. Queries are const and safe to call from many threads, and copies of an index share its points. Bad
/// input throws an argument_error, and a batch that query_options::stop ends throws a stopped_error.
template <detail::searcher Searcher>
class index_queries {
public:
    /// The number type of the stored points and of distances.
    using scalar = typename Searcher::scalar;

    // Moving copies, so that no index is ever left empty.
    index_queries(const index_queries&) = default;
    index_queries& operator=(const index_queries&) = default;
    // NOLINTNEXTLINE(performance-move-constructor-init)
    index_queries(index_queries&& other) noexcept : searcher_(other.searcher_) {}
    index_queries& operator=(index_queries&& other) noexcept { return *this = other; }
    ~index_queries() = default;

    /// The rows of the points, with those that have no data.
    [[nodiscard]] Eigen::Index size() const { return searcher_->store().all_rows(); }

    /// The rows that have no data.
    [[nodiscard]] Eigen::Index missing() const { return static_cast<Eigen::Index>(searcher_->store().missing); }

    /// The columns of the points.
    [[nodiscard]] Eigen::Index dimension() const { return static_cast<Eigen::Index>(searcher_->store().columns()); }

    /// The k nearest points to each row of `queries`.
    template <class Derived>
    [[nodiscard]] neighbors<scalar> nearest(const Eigen::DenseBase<Derived>& queries, Eigen::Index k,
                                            const query_options& options = {}) const {
        constexpr std::string_view call = "knn::nearest";
        detail::require_k(call, k, searcher_->store());
        detail::require_room<scalar>(call, queries.rows(), k);
        return detail::find_nearest(searcher(), checked(call, queries, options), k);
    }

    /// Fills `found` with the nearest points to one, a row or column vector. Up to 256 neighbours and 256 dimensions,
    /// nothing is allocated.
    template <class Derived>
    void nearest_to(const Eigen::DenseBase<Derived>& point, std::span<neighbor<scalar>> found) const {
        detail::find_nearest_to(searcher(), point, found);
    }

    /// For each of the index's own points, the k nearest others. A copy of the point is such another.
    [[nodiscard]] neighbors<scalar> nearest_others(Eigen::Index k, const query_options& options = {}) const {
        constexpr std::string_view call = "knn::nearest_others";
        detail::require_k(call, k, searcher_->store(), /*others=*/true);
        return detail::find_nearest_others(call, searcher(), k, options);
    }

    /// The points at a distance of at most `radius` from each row of `queries`.
    template <class Derived>
    [[nodiscard]] neighbor_lists<scalar> within(const Eigen::DenseBase<Derived>& queries, double radius,
                                                const query_options& options = {}) const {
        return detail::find_within(searcher(), checked("knn::within", queries, options), searcher_->store().size,
                                   radius);
    }

    /// The k nearest of the points that `within` would give, or as many as there are.
    template <class Derived>
    [[nodiscard]] neighbor_lists<scalar> nearest_within(const Eigen::DenseBase<Derived>& queries, Eigen::Index k,
                                                        double radius, const query_options& options = {}) const {
        constexpr std::string_view call = "knn::nearest_within";
        support::require_at_least(call, "k", k, 0);
        return detail::find_within(searcher(), checked(call, queries, options), static_cast<std::size_t>(k), radius);
    }

    /// k comes before the radius.
    template <class Derived>
    void nearest_within(const Eigen::DenseBase<Derived>&, std::floating_point auto, double,
                        const query_options& = {}) const = delete;

    /// How many points `within` would give for each row of `queries`.
    template <class Derived>
    [[nodiscard]] Eigen::VectorX<Eigen::Index> count_within(const Eigen::DenseBase<Derived>& queries, double radius,
                                                            const query_options& options = {}) const {
        return detail::count_within(searcher(), checked("knn::count_within", queries, options), radius);
    }

protected:
    explicit index_queries(std::shared_ptr<const Searcher> built) : searcher_(std::move(built)) {}

    [[nodiscard]] const Searcher& searcher() const { return *searcher_; }

private:
    template <class Derived>
    [[nodiscard]] detail::checked_queries<scalar>
    checked(std::string_view call, const Eigen::DenseBase<Derived>& queries, const query_options& options) const {
        return {call, searcher(), queries, options};
    }

    std::shared_ptr<const Searcher> searcher_;
};

} // namespace starling::knn
