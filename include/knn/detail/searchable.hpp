#pragma once

#include <knn/detail/input.hpp>
#include <knn/detail/jobs.hpp>
#include <knn/detail/points.hpp>
#include <knn/detail/present_rows.hpp>
#include <knn/detail/request.hpp>
#include <knn/neighbors.hpp>
#include <knn/options.hpp>
#include <starling/support/progress_count.hpp>
#include <starling/support/threads.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

namespace starling::knn::detail {

/// A way to search a point_store: `search(collector)` for one query and `search(queries, job, threads, progress)`.
template <class Engine>
concept engine = measuring<typename Engine::gauge_type> && requires(const Engine e) {
    e.store().size;
    e.metric();
};

/// The queries that every index answers. They are const, and safe to call from many threads. Copies of an index share
/// its points.
template <engine Engine>
class searchable {
    using gauge_type = typename Engine::gauge_type;

public:
    using scalar = typename gauge_type::scalar;

    // Moving copies, so that no index is ever left empty.
    searchable(const searchable&) = default;
    searchable& operator=(const searchable&) = default;
    searchable(searchable&& other) noexcept : engine_(other.engine_) {} // NOLINT(performance-move-constructor-init)
    searchable& operator=(searchable&& other) noexcept { return *this = other; }
    ~searchable() = default;

    /// The rows of the points, of which `missing()` have no data.
    [[nodiscard]] Eigen::Index size() const { return present() + missing(); }
    [[nodiscard]] Eigen::Index missing() const { return static_cast<Eigen::Index>(store().missing); }
    [[nodiscard]] Eigen::Index dimension() const { return static_cast<Eigen::Index>(store().dimension); }

    /// The k nearest points to each row of `queries`.
    template <class Derived>
    [[nodiscard]] neighbors<scalar> nearest(const Eigen::DenseBase<Derived>& queries, Eigen::Index k,
                                            const query_options& options = {}) const {
        constexpr std::string_view call = "knn::nearest";
        require_k(call, k, store());
        neighbors<scalar> found = allocate(call, queries.rows(), k);
        with_queries(call, queries, options, [&](const present_rows<scalar>& rows) {
            run(call, rows.view(), job_for(found, k), options);
            rows.spread(found.indices.data(), static_cast<std::size_t>(k), no_neighbor);
            rows.spread(found.distances.data(), static_cast<std::size_t>(k), infinity<scalar>);
        });
        return found;
    }

    /// Fills `found` with the nearest points to one, a row or column vector. Up to 256 neighbours and 256 dimensions,
    /// nothing is allocated.
    template <class Derived>
    void nearest_to(const Eigen::DenseBase<Derived>& point, std::span<neighbor<scalar>> found) const {
        constexpr origin from{"knn::nearest_to", "query", "fill it in, or build the index with skip_missing"};
        require_k(from.call, std::ssize(found), store());
        require(point.size() == dimension() && (point.rows() == 1 || point.cols() == 1), from.call, ": the query is ",
                point.rows(), " by ", point.cols(), "; give one point with ", dimension(), " coordinates");
        const auto coordinate = [&](std::size_t axis) {
            const auto i = static_cast<Eigen::Index>(axis);
            return point.rows() == 1 ? point(0, i) : point(i, 0);
        };
        if (store().skip_missing && is_missing(store().dimension, coordinate)) {
            std::ranges::fill(found, neighbor<scalar>{no_neighbor, infinity<scalar>});
            return;
        }
        if constexpr (narrows<typename Derived::Scalar, scalar>) require_fit<scalar>(from, 0, store().box, coordinate);
        scratch<scalar, 256> query;
        query.reserve(store().dimension);
        for (std::size_t axis = 0; axis < store().dimension; ++axis)
            query[axis] = static_cast<scalar>(coordinate(axis));
        require_valid(from, point_view<scalar>{query.data(), 1, store().dimension, 0, 1}, engine_->metric(), 1);
        search_one(query.data(), found);
    }

    /// For each of the index's own points, the k nearest others. A copy of the point is such another.
    [[nodiscard]] neighbors<scalar> nearest_others(Eigen::Index k, const query_options& options = {}) const {
        constexpr std::string_view call = "knn::nearest_others";
        require_k(call, k, store(), /*others=*/true);
        neighbors<scalar> found = allocate(call, size(), k);
        if (missing() > 0) {
            found.indices.setConstant(no_neighbor);
            found.distances.setConstant(infinity<scalar>);
        }
        nearest_job<gauge_type> job = job_for(found, k);
        job.own_rows = store().rows.data();
        run(call, store().slots(), job, options);
        return found;
    }

    /// The points at a distance of at most `radius` from each query.
    template <class Derived>
    [[nodiscard]] neighbor_lists<scalar> within(const Eigen::DenseBase<Derived>& queries, double radius,
                                                const query_options& options = {}) const {
        return lists("knn::within", queries, present(), radius, options);
    }

    /// The k nearest of those, or as many as there are.
    template <class Derived>
    [[nodiscard]] neighbor_lists<scalar> nearest_within(const Eigen::DenseBase<Derived>& queries, Eigen::Index k,
                                                        double radius, const query_options& options = {}) const {
        require_at_least("knn::nearest_within", "k", k, 0);
        return lists("knn::nearest_within", queries, k, radius, options);
    }

    /// k comes before the radius.
    template <class Derived>
    void nearest_within(const Eigen::DenseBase<Derived>&, std::floating_point auto, double,
                        const query_options& = {}) const = delete;

    /// How many points `within` would give for each query.
    template <class Derived>
    [[nodiscard]] Eigen::VectorX<Eigen::Index> count_within(const Eigen::DenseBase<Derived>& queries, double radius,
                                                            const query_options& options = {}) const {
        constexpr std::string_view call = "knn::count_within";
        Eigen::VectorX<Eigen::Index> counts;
        with_queries(call, queries, options, [&](const present_rows<scalar>& rows) {
            counts.resize(queries.rows());
            run(call, rows.view(), counting(call, counts.data(), radius, present()), options);
            rows.spread(counts.data(), 1, Eigen::Index{0});
        });
        return counts;
    }

protected:
    explicit searchable(Engine engine) : engine_(std::make_shared<const Engine>(std::move(engine))) {}

    [[nodiscard]] const Engine& engine() const { return *engine_; }

private:
    [[nodiscard]] const point_store<scalar>& store() const { return engine_->store(); }
    [[nodiscard]] Eigen::Index present() const { return static_cast<Eigen::Index>(store().size); }
    [[nodiscard]] gauge_type gauge() const { return {store(), engine_->metric()}; }

    [[nodiscard]] neighbors<scalar> allocate(std::string_view call, Eigen::Index queries, Eigen::Index k) const {
        neighbors<scalar> found;
        detail::allocate(call, found, queries, k, size());
        return found;
    }

    template <class Result>
    static nearest_job<gauge_type> job_for(Result& found, Eigen::Index k) {
        return {found.indices.data(), found.distances.data(), static_cast<std::size_t>(k)};
    }

    static count_job<gauge_type> counting(std::string_view call, Eigen::Index* counts, double radius,
                                          Eigen::Index enough) {
        require_at_least(call, "radius", radius, 0);
        return {counts, rounded<scalar>(radius), static_cast<std::size_t>(enough)};
    }

    template <class Derived, std::invocable<present_rows<scalar>> Use>
    void with_queries(std::string_view call, const Eigen::DenseBase<Derived>& queries, const query_options& options,
                      const Use& use) const {
        require_columns(call, queries.cols(), dimension());
        const origin from{call, "queries"};
        const input<scalar> checked(from, queries, &store().box);
        const std::size_t skipped =
            require_valid(from, checked.view(), engine_->metric(), thread_count(call, options.threads),
                          options.skip_missing || store().skip_missing);
        use(present_rows<scalar>(checked.view(), skipped));
    }

    template <query_job Job>
    void run(std::string_view call, const point_view<scalar>& queries, const Job& job,
             const query_options& options) const {
        const int threads = thread_count(call, options.threads);
        progress_count progress(options.progress, call, queries.size);
        engine_->search(queries, job, threads, progress);
    }

    /// Counting first gives each list its place, and refuses a result that is too large before it is made.
    template <class Derived>
    [[nodiscard]] neighbor_lists<scalar> lists(std::string_view call, const Eigen::DenseBase<Derived>& queries,
                                               Eigen::Index most, double radius, const query_options& options) const {
        neighbor_lists<scalar> found;
        with_queries(call, queries, options, [&](const present_rows<scalar>& rows) {
            found.offsets.setZero(queries.rows() + 1);
            list_budget budget(call, sizeof(Eigen::Index) + sizeof(scalar));
            count_job<gauge_type> counter = counting(call, found.offsets.data() + 1, radius, most);
            counter.budget = &budget;
            run(call, rows.view(), counter, options);
            for (Eigen::Index i = 0; i < queries.rows(); ++i) found.offsets[i + 1] += found.offsets[i];
            detail::allocate(call, found, found.offsets[queries.rows()], 1, size());
            nearest_job<gauge_type> job = job_for(found, 0);
            job.offsets = found.offsets.data();
            job.initial = horizon_at(gauge(), rounded<scalar>(radius));
            run(call, rows.view(), job, options);
            if (rows.missing() == 0) return;
            rows.spread(found.offsets.data() + 1, 1, Eigen::Index{0});
            for (Eigen::Index i = 0; i < queries.rows(); ++i)
                found.offsets[i + 1] = std::max(found.offsets[i + 1], found.offsets[i]);
        });
        return found;
    }

    void search_one(const scalar* query, std::span<neighbor<scalar>> found) const {
        nearest_collector<gauge_type> collector(gauge());
        collector.start(query, found.size());
        engine_->search(collector);
        std::size_t j = 0;
        for (const measured& m : collector.finish()) found[j++] = {m.row, rounded<scalar>(m.distance)};
    }

    std::shared_ptr<const Engine> engine_;
};

} // namespace starling::knn::detail
