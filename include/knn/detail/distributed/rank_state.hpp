#pragma once

#include <knn/detail/distributed/domain_decomposition.hpp>
#include <knn/detail/distributed/rank_bounds_tree.hpp>
#include <knn/detail/query/call_context.hpp>
#include <knn/detail/query/checked_metric.hpp>
#include <knn/detail/query/matrix_input.hpp>
#include <knn/detail/query/points.hpp>
#include <knn/detail/query/validation.hpp>
#include <knn/detail/tree/tree_searcher.hpp>
#include <knn/options.hpp>
#include <starling/detail/mpi/collectives.hpp>
#include <starling/detail/mpi/communicator.hpp>
#include <starling/detail/mpi/exchange.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace starling::knn::detail {

/// A process that MPI has started shares its machine with others, so it takes one thread unless it is told otherwise.
inline int rank_threads(int threads) {
    return threads == 0 ? 1 : threads;
}

inline void require_no_skipping(std::string_view call, bool skip_missing) {
    require(!skip_missing, call, ": a distributed tree does not offer skip_missing; drop the rows without data first");
}

/// For the messages of a distributed tree, whose user cannot skip a row.
constexpr input_name rank_input_name(std::string_view call, std::string_view noun) {
    return {call, noun, "drop or fill that row"};
}

/// One rank's part of a distributed tree, and what it knows of the others.
template <real Scalar, int Dim, metric Metric>
struct rank_state {
    static constexpr std::string_view call = "knn::distributed_kd_tree";
    using searcher_type = tree_searcher<Scalar, Dim, Metric>;

    mpi::communicator ranks;
    embedding embedded = embedding::none;
    std::size_t columns = 0;          ///< of the user's points
    std::size_t dimension = 0;        ///< of the stored ones
    std::vector<std::int64_t> firsts; ///< the index of each rank's first row, and the number of all
    bounds box;                       ///< around all points
    domain_decomposition<Scalar> domains;
    std::vector<bounds> rank_boxes; ///< around each rank's points
    rank_bounds_tree<Scalar> rank_bounds;
    std::vector<std::int64_t> index_of_slot;

    /// Collective.
    template <class Derived>
    rank_state(MPI_Comm given, const Eigen::DenseBase<Derived>& points, const Metric& metric,
               const tree_options& options)
        : ranks(call, given), embedded(embedding_of(metric)), columns(agreed_columns(points.rows(), points.cols())),
          dimension(embedded_dimension(embedded, columns)) {
        std::optional<Metric> own_metric;
        std::optional<call_context> context;
        ranks.together([&] {
            const Eigen::Index own_columns = points.rows() > 0 ? points.cols() : static_cast<Eigen::Index>(columns);
            require_embeddable(call, embedded, own_columns);
            if (embedded != embedding::longitude_latitude) require_dimension<Dim>(call, own_columns);
            require(std::cmp_equal(own_columns, columns), call, ": the points have ", own_columns,
                    " columns, but another rank's have ", columns);
            require_bucket_size(call, options.bucket_size);
            require_no_skipping(call, options.skip_missing);
            own_metric.emplace(adapted_metric<Scalar>(call, metric, dimension));
            context.emplace(call, rank_threads(options.threads), options.stop);
        });
        // NOLINTBEGIN(bugprone-unchecked-optional-access)
        constexpr input_name name = rank_input_name(call, "points");
        if constexpr (std::same_as<Metric, chord_metric>) {
            using unit = unit_scalar<Derived, Scalar>;
            row_matrix<unit> units;
            ranks.together([&] {
                units = embedded_rows<unit>(name, points.derived().matrix().eval(), {embedded, false, &*context});
            });
            build(unit_vectors_name(name), units, std::move(*own_metric), options.bucket_size, *context);
        } else {
            build(name, points, std::move(*own_metric), options.bucket_size, *context);
        }
        // NOLINTEND(bugprone-unchecked-optional-access)
    }

    // NOLINTNEXTLINE(bugprone-unchecked-optional-access)
    [[nodiscard]] const searcher_type& searcher() const { return *searcher_; }
    [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(ranks.size()); } ///< of the communicator

private:
    /// The most that any rank with points has, or if there is none, any rank at all.
    [[nodiscard]] std::size_t agreed_columns(Eigen::Index own_rows, Eigen::Index own_columns) const {
        const auto most = [&](Eigen::Index own) {
            return static_cast<std::size_t>(mpi::reduced<std::int64_t>(ranks, own, MPI_MAX));
        };
        const std::size_t used = most(own_rows > 0 ? own_columns : 0);
        const int by_type = embedded == embedding::longitude_latitude ? 2 : Dim;
        return used > 0 ? used : most(std::max<Eigen::Index>(own_columns, by_type));
    }

    /// From points that are embedded already.
    template <class Derived>
    void build(const input_name& name, const Eigen::DenseBase<Derived>& points, Metric metric, int bucket_size,
               const call_context& context) {
        gather_sizes_and_box(points.derived().matrix());
        std::optional<matrix_input<Scalar>> input;
        ranks.together([&] {
            input.emplace(name, points, data_extent{&box}, embedding_options{});
            require_valid(name, input->view(), periods_of(metric), context);
            if (firsts.back() > 0) require_measurable(call, box);
        });
        // NOLINTNEXTLINE(bugprone-unchecked-optional-access)
        distribute(input->view(), std::move(metric), bucket_size, context);
    }

    template <class Matrix>
    void gather_sizes_and_box(const Matrix& values) {
        firsts = mpi::gathered<std::int64_t>(ranks, {values.rows()});
        firsts.insert(firsts.begin(), 0);
        std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());
        box = bounds(dimension);
        for (Eigen::Index row = 0; row < values.rows(); ++row) {
            for (Eigen::Index axis = 0; axis < values.cols(); ++axis)
                box.include(static_cast<std::size_t>(axis), static_cast<double>(values(row, axis)));
        }
        mpi::reduce(ranks, box.lower, MPI_MIN);
        mpi::reduce(ranks, box.upper, MPI_MAX);
    }

    /// Points arrive in the order of their indices, so a tie between rows here is one between indices.
    void distribute(const point_view<Scalar>& points, Metric metric, int bucket_size, const call_context& context) {
        const std::int64_t first = firsts[static_cast<std::size_t>(ranks.rank())];
        std::vector<Scalar> mine;
        std::vector<std::int64_t> indices;
        {
            std::vector<int> owners;
            domains = domain_decomposition<Scalar>(ranks, points, first, owners, context);
            mpi::exchange<Scalar> coordinates(ranks, 0);
            mpi::exchange<std::int64_t> numbers(ranks, 1);
            for (std::size_t row = 0; row < points.size; ++row) {
                const auto owner = static_cast<std::size_t>(owners[row]);
                for (std::size_t axis = 0; axis < dimension; ++axis) coordinates.to(owner).push_back(points(row, axis));
                numbers.to(owner).push_back(first + static_cast<std::int64_t>(row));
            }
            coordinates.run();
            numbers.run();
            for (std::size_t rank = 0; rank < size(); ++rank) {
                mine.insert(mine.end(), coordinates.from(rank).begin(), coordinates.from(rank).end());
                indices.insert(indices.end(), numbers.from(rank).begin(), numbers.from(rank).end());
            }
        }
        ranks.together([&] {
            require(indices.size() <= max_points, call, ": a rank would hold ", indices.size(),
                    " points; the limit is ", max_points, ", so add ranks");
            const point_view<Scalar> view{mine.data(), indices.size(), dimension,
                                          static_cast<std::ptrdiff_t>(dimension), 1};
            searcher_.emplace(build_tree<Scalar>(view, bucket_size, split_policies<Scalar>{}, context),
                              std::move(metric));
            for (const std::uint32_t row : searcher().store().rows.span())
                index_of_slot.push_back(row != no_row ? indices[row] : -1);
        });
        gather_rank_bounds(indices.empty() ? bounds(dimension) : searcher().store().box);
    }

    void gather_rank_bounds(const bounds& own) {
        const std::vector<double> lower = mpi::gathered(ranks, own.lower);
        const std::vector<double> upper = mpi::gathered(ranks, own.upper);
        rank_boxes.assign(size(), bounds(dimension));
        for (std::size_t i = 0; i < lower.size(); ++i) {
            rank_boxes[i / dimension].lower[i % dimension] = lower[i];
            rank_boxes[i / dimension].upper[i % dimension] = upper[i];
        }
        rank_bounds = rank_bounds_tree<Scalar>(rank_boxes, dimension);
    }

    std::optional<searcher_type> searcher_;
};

} // namespace starling::knn::detail
