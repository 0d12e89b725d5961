#pragma once

#include <knn/classify.hpp>
#include <knn/detail/distributed/fetch.hpp>
#include <knn/detail/distributed/relay.hpp>
#include <knn/detail/distributed/shard.hpp>
#include <knn/metrics.hpp>
#include <knn/neighbors.hpp>
#include <knn/options.hpp>
#include <knn/regress.hpp>
#include <knn/weighting.hpp>
#include <starling/matrix.hpp>

#include <Eigen/Core>

#include <concepts>
#include <memory>

namespace starling::knn {

/// A kd_tree whose points are spread over the ranks of an MPI communicator, with the same answers as a single one. An
/// index counts the rows that the ranks gave, in the ranks' order.
///
/// Its calls are collective, but for the sizes, and must not overlap. A rank may give no rows. An error on any rank is
/// thrown on all. A thread count of 0 means 1.
template <real Scalar, int Dim = Eigen::Dynamic, metric Metric = euclidean>
class distributed_kd_tree {
public:
    /// Each row of `points` is a point. They are copied, and move to the ranks that own their regions.
    template <class Derived>
    distributed_kd_tree(MPI_Comm communicator, const Eigen::DenseBase<Derived>& points,
                        const tree_options& options = {})
        : distributed_kd_tree(communicator, points, Metric{}, options) {}

    template <class Derived, std::same_as<Metric> Same>
    distributed_kd_tree(MPI_Comm communicator, const Eigen::DenseBase<Derived>& points, const Same& metric,
                        const tree_options& options = {})
        : shard_(std::make_shared<const detail::shard<Scalar, Dim, Metric>>(communicator, points, metric, options)) {}

    /// The points of all ranks.
    [[nodiscard]] Eigen::Index size() const { return shard_->firsts.back(); }

    /// Those that this rank now holds.
    [[nodiscard]] Eigen::Index local_size() const { return static_cast<Eigen::Index>(shard_->engine().store().size); }

    [[nodiscard]] Eigen::Index dimension() const { return static_cast<Eigen::Index>(shard_->dimension); }

    /// The k nearest points to each row of this rank's `queries`. All ranks give the same k.
    template <class Derived>
    [[nodiscard]] neighbors<Scalar> nearest(const Eigen::DenseBase<Derived>& queries, Eigen::Index k,
                                            const query_options& options = {}) const {
        neighbors<Scalar> found;
        detail::search_ranks(*shard_, queries, k, options, found);
        return found;
    }

    /// As knn::classify, where `labels` has an entry for each point that this rank gave.
    template <class Derived>
    [[nodiscard]] Eigen::VectorX<typename Derived::Scalar> classify(const neighbors<Scalar>& found,
                                                                    const Eigen::DenseBase<Derived>& labels,
                                                                    weighting weights = weighting::uniform) const {
        const auto known =
            detail::fetch("knn::classify", shard_->ranks, shard_->firsts, found.indices, labels.reshaped().eval());
        Eigen::VectorX<typename Derived::Scalar> winners;
        shard_->ranks.together([&] { winners = knn::classify(detail::renumbered(found), known.reshaped(), weights); });
        return winners;
    }

    /// As knn::regress, where `values` has a row for each point that this rank gave.
    template <class Derived>
    [[nodiscard]] Eigen::Matrix<double, Eigen::Dynamic, Derived::ColsAtCompileTime>
    regress(const neighbors<Scalar>& found, const Eigen::DenseBase<Derived>& values,
            weighting weights = weighting::uniform) const {
        const auto known = detail::fetch("knn::regress", shard_->ranks, shard_->firsts, found.indices, values.eval());
        Eigen::Matrix<double, Eigen::Dynamic, Derived::ColsAtCompileTime> means;
        shard_->ranks.together([&] { means = knn::regress(detail::renumbered(found), known, weights); });
        return means;
    }

private:
    std::shared_ptr<const detail::shard<Scalar, Dim, Metric>> shard_;
};

} // namespace starling::knn
