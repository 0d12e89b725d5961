#pragma once

#include <knn/detail/query/checked_queries.hpp>
#include <knn/detail/query/checked_radii.hpp>
#include <knn/detail/query/count_pairs.hpp>
#include <knn/detail/query/count_within.hpp>
#include <knn/detail/query/friends_of_friends.hpp>
#include <knn/detail/query/nearest.hpp>
#include <knn/detail/query/nearest_to.hpp>
#include <knn/detail/query/results.hpp>
#include <knn/detail/query/searcher.hpp>
#include <knn/detail/query/within.hpp>
#include <knn/metrics.hpp>
#include <knn/neighbors.hpp>
#include <knn/options.hpp>
#include <knn/query_arguments.hpp>

#include <Eigen/Core>

#include <concepts>
#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace starling::knn {

/// The number type that an index deduces from a matrix: float for floats, except under great_circle, and otherwise
/// double.
template <class Matrix, class Metric = euclidean>
using scalar_for =
    std::conditional_t<std::same_as<typename Matrix::Scalar, float> && !std::same_as<Metric, great_circle>, float,
                       double>;

/// The queries of every index: the base class of kd_tree, brute_force, auto_index, dynamic_index and typed_index. A
/// batch of queries is a matrix with one in each row, or `others`.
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

    /// The k nearest points to each query.
    template <query_rows Queries>
    [[nodiscard]] neighbors<scalar> nearest(const Queries& queries, Eigen::Index k,
                                            const query_options& options = {}) const {
        constexpr std::string_view call = dense<Queries> ? "knn::nearest" : "knn::nearest_others";
        detail::require_k(call, k, searcher_->store(), /*others=*/!dense<Queries>);
        if constexpr (dense<Queries>) detail::require_room<scalar>(call, queries.rows(), k);
        return answer(call, queries, options,
                      [&](const auto& index, const query_set& set) { return detail::find_nearest(index, set, k); });
    }

    /// k is a whole number. For a radius, call `within`.
    template <query_rows Queries>
    void nearest(const Queries&, std::floating_point auto, const query_options& = {}) const = delete;

    /// The same as `nearest(others, k)`.
    [[nodiscard]] neighbors<scalar> nearest_others(Eigen::Index k, const query_options& options = {}) const {
        return nearest(others, k, options);
    }

    /// Fills `found` with the nearest points to one, a row or column vector. Up to 256 neighbours and 256 dimensions,
    /// nothing is allocated.
    template <class Derived>
    void nearest_to(const Eigen::DenseBase<Derived>& point, std::span<neighbor<scalar>> found) const {
        constexpr std::string_view call = "knn::nearest_to";
        detail::require_k(call, std::ssize(found), searcher_->store());
        detail::find_nearest_to(call, searcher(), point, single_request{.k = found.size(), .found = found.data()});
    }

    /// The same among the points at a distance of at most `radius`. Returns how many it has found, and gives the rest
    /// of `found` the index no_neighbor.
    template <class Derived>
    // NOLINTNEXTLINE(modernize-use-nodiscard): `found` tells it too
    Eigen::Index nearest_to(const Eigen::DenseBase<Derived>& point, std::span<neighbor<scalar>> found,
                            double radius) const {
        constexpr std::string_view call = "knn::nearest_to";
        const single_request request{found.size(), detail::checked_radius<scalar>(call, radius), found.data()};
        return static_cast<Eigen::Index>(detail::find_nearest_to(call, searcher(), point, request));
    }

    /// The points at a distance of at most `radius` from each query. Give one radius, or one for each query.
    template <query_rows Queries>
    [[nodiscard]] neighbor_lists<scalar> within(const Queries& queries, const radii& radius,
                                                const query_options& options = {}) const {
        return lists("knn::within", queries, searcher_->store().size, radius, options);
    }

    /// The same for one point, a row or column vector. The neighbours replace what is in `found`.
    template <class Derived>
    void within(const Eigen::DenseBase<Derived>& point, double radius, std::vector<neighbor<scalar>>& found) const {
        constexpr std::string_view call = "knn::within";
        const single_request request{
            .k = searcher_->store().size, .radius = detail::checked_radius<scalar>(call, radius), .list = &found};
        detail::find_nearest_to(call, searcher(), point, request);
    }

    /// The k nearest of the points that `within` would give, or as many as there are.
    template <query_rows Queries>
    [[nodiscard]] neighbor_lists<scalar> nearest_within(const Queries& queries, Eigen::Index k, const radii& radius,
                                                        const query_options& options = {}) const {
        constexpr std::string_view call = "knn::nearest_within";
        support::require_at_least(call, "k", k, 0);
        return lists(call, queries, static_cast<std::size_t>(k), radius, options);
    }

    /// k comes before the radius.
    template <query_rows Queries>
    void nearest_within(const Queries&, std::floating_point auto, const radii&,
                        const query_options& = {}) const = delete;

    /// Calls `visit(query, neighbors)` with what `within` would give, in the order of the queries and on this thread.
    /// Only about 2 million neighbours are held at once. They come from the index as it was, even if `visit` changes
    /// it.
    template <query_rows Queries, std::invocable<Eigen::Index, std::span<const neighbor<scalar>>> Visit>
    void for_each_within(const Queries& queries, const radii& radius,
                         Visit&& visit, // NOLINT(cppcoreguidelines-missing-std-forward): it is called many times
                         const query_options& options = {}) const {
        constexpr std::string_view call = "knn::for_each_within";
        const std::shared_ptr<const Searcher> unchanged = searcher_;
        const auto forward = [&](Eigen::Index query, std::span<const neighbor<scalar>> found) { visit(query, found); };
        answer(call, queries, options, [&](const auto& index, const query_set& set) {
            detail::for_each_within(index, set, checked_radii(call, radius, set.rows).view(),
                                    detail::list_visitor<scalar>(forward));
        });
    }

    /// How many points `within` would give for each query.
    template <query_rows Queries>
    [[nodiscard]] Eigen::VectorX<Eigen::Index> count_within(const Queries& queries, const radii& radius,
                                                            const query_options& options = {}) const {
        constexpr std::string_view call = "knn::count_within";
        return answer(call, queries, options, [&](const auto& index, const query_set& set) {
            return detail::count_within(index, set, checked_radii(call, radius, set.rows).view());
        });
    }

    /// For each of some radii, how many pairs of a query and a point lie at most that far apart. With `others`, a pair
    /// counts once.
    template <query_rows Queries>
    [[nodiscard]] Eigen::VectorX<Eigen::Index> count_pairs(const Queries& queries, const radii& limits,
                                                           const query_options& options = {}) const {
        constexpr std::string_view call = "knn::count_pairs";
        return answer(call, queries, options, [&](const auto& index, const query_set& set) {
            return detail::count_pairs(index, set, checked_radii(call, limits).values());
        });
    }

    /// Each pair of the index's points that lie at most `radius` apart, once.
    [[nodiscard]] neighbor_pairs<scalar> pairs_within(double radius, const query_options& options = {}) const {
        constexpr std::string_view call = "knn::pairs_within";
        return answer(call, others, options, [&](const auto& index, const query_set& set) {
            return detail::find_pairs(index, set, detail::checked_radius<scalar>(call, radius));
        });
    }

    /// The groups that form when any two points at most `radius` apart are linked: single linkage, or Euclidean
    /// clusters. No pairs are listed.
    [[nodiscard]] point_groups friends_of_friends(double radius, const query_options& options = {}) const {
        constexpr std::string_view call = "knn::friends_of_friends";
        return answer(call, others, options, [&](const auto& index, const query_set& set) {
            return detail::friends_of_friends(index, set, detail::checked_radius<scalar>(call, radius));
        });
    }

protected:
    explicit index_queries(std::shared_ptr<const Searcher> built) : searcher_(std::move(built)) {}

    [[nodiscard]] const Searcher& searcher() const { return *searcher_; }

    /// For an index that changes: its searcher, which it first copies if it shares it.
    Searcher& own_searcher() {
        if (searcher_.use_count() > 1) searcher_ = std::make_shared<Searcher>(*searcher_);
        // Unlike use_count, dropping a reference orders what follows after the reads of threads that dropped theirs.
        std::shared_ptr<const Searcher>(searcher_).reset();
        return const_cast<Searcher&>(*searcher_); // NOLINT(cppcoreguidelines-pro-type-const-cast): made without const
    }

private:
    using query_set = detail::query_set<scalar>;
    using single_request = detail::single_request<scalar>;
    using checked_radii = detail::checked_radii<scalar>;

    /// Returns `use(searcher, query_set)`.
    template <query_rows Queries, class Use>
    // NOLINTNEXTLINE(modernize-use-nodiscard): it may return nothing
    auto answer(std::string_view call, const Queries& queries, const query_options& options, const Use& use) const {
        if constexpr (dense<Queries>) {
            return use(searcher(), detail::checked_queries<scalar>(call, searcher(), queries, options).set());
        } else if constexpr (requires(const detail::call_context context) { searcher().compacted(context); }) {
            const auto whole = searcher().compacted({call, options.threads, options.stop});
            return use(whole, detail::own_queries(call, whole.store(), options));
        } else {
            return use(searcher(), detail::own_queries(call, searcher().store(), options));
        }
    }

    template <query_rows Queries>
    [[nodiscard]] neighbor_lists<scalar> lists(std::string_view call, const Queries& queries, std::size_t most,
                                               const radii& radius, const query_options& options) const {
        return answer(call, queries, options, [&](const auto& index, const query_set& set) {
            return detail::find_within(index, set, most, checked_radii(call, radius, set.rows).view());
        });
    }

    std::shared_ptr<const Searcher> searcher_;
};

} // namespace starling::knn
