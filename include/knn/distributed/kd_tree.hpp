#pragma once

#include <knn/classify.hpp>
#include <knn/detail/distributed/fetch_rows.hpp>
#include <knn/detail/distributed/rank_state.hpp>
#include <knn/detail/distributed/search_ranks.hpp>
#include <knn/detail/query/checked_metric.hpp>
#include <knn/metrics.hpp>
#include <knn/neighbors.hpp>
#include <knn/options.hpp>
#include <knn/regress.hpp>
#include <knn/weighting.hpp>
#include <starling/matrix.hpp>

#include <Eigen/Core>

#include <memory>

namespace starling::knn {

/// A kd_tree whose points are spread over the ranks of an MPI communicator, with the same answers as a single one. An
/// index counts the rows that the ranks gave, in the ranks' order.
///
/// Its calls are collective, but for the sizes, and must not overlap. A rank may give no rows. An error on any rank is
/// thrown on all, and so is the stopped_error of any rank's token. A thread count of 0 means 1.
template <real Scalar, int Dim = Eigen::Dynamic, class Metric = euclidean>
class distributed_kd_tree {
    using state_type = detail::rank_state<Scalar, detail::searcher_dimension<Scalar, Dim, Metric>::value,
                                          detail::compiled_metric<Metric>>;

public:
    /// Each row of `points` is a point. They are copied, and move to the ranks that own their domains.
    template <class Derived>
    distributed_kd_tree(MPI_Comm communicator, const Eigen::DenseBase<Derived>& points,
                        const tree_options& options = {})
        : distributed_kd_tree(communicator, points, detail::default_metric<Metric>(), options) {}

    /// The same with a metric, whose type is `Metric`.
    template <class Derived, policy_argument Given>
    distributed_kd_tree(MPI_Comm communicator, const Eigen::DenseBase<Derived>& points, const Given& metric,
                        const tree_options& options = {})
        : state_(std::make_shared<const state_type>(communicator, points, detail::checked_metric<Metric>(metric),
                                                    options)) {}

    /// The points of all ranks.
    [[nodiscard]] Eigen::Index size() const { return state_->firsts.back(); }

    /// Those that this rank now holds.
    [[nodiscard]] Eigen::Index local_size() const { return static_cast<Eigen::Index>(state_->searcher().store().size); }

    /// The columns of the points.
    [[nodiscard]] Eigen::Index dimension() const { return static_cast<Eigen::Index>(state_->columns); }

    /// The k nearest points to each row of this rank's `queries`. All ranks give the same k.
    template <class Derived>
    [[nodiscard]] neighbors<Scalar> nearest(const Eigen::DenseBase<Derived>& queries, Eigen::Index k,
                                            const query_options& options = {}) const {
        neighbors<Scalar> found;
        detail::search_ranks(*state_, queries, k, options, found);
        return found;
    }

    /// As knn::classify, where `labels` has an entry for each point that this rank gave.
    template <class Derived>
    [[nodiscard]] Eigen::VectorX<typename Derived::Scalar>
    classify(const neighbors<Scalar>& found, const Eigen::DenseBase<Derived>& labels,
             weighting weights = weighting::uniform, const prediction_options& options = {}) const {
        const auto known =
            detail::fetch_rows("knn::classify", state_->ranks, state_->firsts, found.indices, labels.reshaped().eval());
        Eigen::VectorX<typename Derived::Scalar> winners;
        state_->ranks.together(
            [&] { winners = knn::classify(detail::renumbered(found), known.reshaped(), weights, {}, options); });
        return winners;
    }

    /// As knn::regress, where `values` has a row for each point that this rank gave.
    template <class Derived>
    [[nodiscard]] Eigen::Matrix<double, Eigen::Dynamic, Derived::ColsAtCompileTime>
    regress(const neighbors<Scalar>& found, const Eigen::DenseBase<Derived>& values,
            weighting weights = weighting::uniform, const prediction_options& options = {}) const {
        const auto known =
            detail::fetch_rows("knn::regress", state_->ranks, state_->firsts, found.indices, values.eval());
        Eigen::Matrix<double, Eigen::Dynamic, Derived::ColsAtCompileTime> means;
        state_->ranks.together([&] { means = knn::regress(detail::renumbered(found), known, weights, {}, options); });
        return means;
    }

private:
    std::shared_ptr<const state_type> state_;
};

} // namespace starling::knn
