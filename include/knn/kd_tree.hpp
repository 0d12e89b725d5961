#pragma once

#include <knn/detail/query/checked_metric.hpp>
#include <knn/detail/query/checked_points.hpp>
#include <knn/detail/tree/file.hpp>
#include <knn/detail/tree/metric_record.hpp>
#include <knn/detail/tree/split_rule.hpp>
#include <knn/detail/tree/tree_searcher.hpp>
#include <knn/index_queries.hpp>
#include <knn/metrics.hpp>
#include <knn/neighbors.hpp>
#include <knn/options.hpp>
#include <knn/splits.hpp>
#include <starling/matrix.hpp>

#include <Eigen/Core>

#include <concepts>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <string_view>
#include <utility>

namespace starling::knn {

/// Finds exact nearest neighbours among points in few dimensions, of which it keeps a copy. Its queries are those of
/// index_queries. `Dim` is the number of columns or Eigen::Dynamic, and `Metric` is a knn::metric.
template <real Scalar, int Dim = Eigen::Dynamic, class Metric = euclidean>
class kd_tree
    : public index_queries<detail::tree_searcher<Scalar, detail::searcher_dimension<Scalar, Dim, Metric>::value,
                                                 detail::compiled_metric<Metric>>> {
    using metric_type = detail::compiled_metric<Metric>;
    using searcher_type =
        detail::tree_searcher<Scalar, detail::searcher_dimension<Scalar, Dim, Metric>::value, metric_type>;
    using base = index_queries<searcher_type>;

public:
    /// Each row of `points` is a point.
    template <class Derived>
    explicit kd_tree(const Eigen::DenseBase<Derived>& points, const tree_options& options = {})
        : kd_tree(points, detail::default_metric<Metric>(), options) {}

    /// The same with a metric, whose type is `Metric`.
    template <class Derived, policy_argument Given>
    kd_tree(const Eigen::DenseBase<Derived>& points, const Given& metric, const tree_options& options = {})
        : base(build(points, detail::checked_metric<Metric>(metric), detail::split_policies<Scalar>{}, options)) {}

    /// The same with a split_axis and a split_value policy, which affect only the speed, never an answer.
    template <class Derived, class Given, policy_argument Axis, class Value = sampled_median>
    kd_tree(const Eigen::DenseBase<Derived>& points, const Given& metric, Axis axis, Value value = {},
            const tree_options& options = {})
        : base(build(points, detail::checked_metric<Metric>(metric),
                     detail::checked_splits<Scalar, knn::metric<Given>>(std::move(axis), std::move(value)), options)) {}

    /// Writes the file whole or not at all. It holds the points, the tree, and which metric this is.
    void save(const std::filesystem::path& path) const {
        detail::save_tree(this->searcher().layout(), detail::record_of(this->searcher().metric()), path);
    }

    /// Maps a saved tree into memory, after checking all of it. The file must not be changed in place meanwhile. A
    /// periodic box or a sphere's radius comes from the file. Where the type's metric may not be the one that is meant,
    /// a note says so.
    [[nodiscard]] static kd_tree open(const std::filesystem::path& path) {
        const support::mapped_file file(path);
        return open(file, detail::restored_metric<Metric>(file, detail::read_tree_settings(file).metric));
    }

    /// The same with any metric, whichever the tree was saved with. Only great_circle and cosine neither replace
    /// another metric nor can be replaced, which is a file_error.
    [[nodiscard]] static kd_tree open(const std::filesystem::path& path, const Metric& metric) {
        return open(support::mapped_file(path), metric);
    }

    /// The same for a file that is in memory already.
    [[nodiscard]] static kd_tree open(const support::mapped_file& file, const Metric& metric) {
        detail::tree_layout<Scalar> tree = detail::open_tree<Scalar>(file);
        metric_type adapted = detail::metric_for_saved_tree(file, tree, detail::checked_metric<Metric>(metric));
        const std::size_t dimension = tree.store.columns();
        file.require(Dim == Eigen::Dynamic || std::cmp_equal(dimension, Dim), "the tree has ", dimension,
                     " dimensions, but the type says ", Dim);
        return kd_tree(std::make_shared<const searcher_type>(std::move(tree), std::move(adapted)));
    }

    /// The memory that the points and the tree take.
    [[nodiscard]] std::size_t bytes() const {
        const detail::tree_layout<Scalar>& tree = this->searcher().layout();
        return tree.store.coordinates.span().size_bytes() + tree.store.rows.span().size_bytes() +
               tree.boxes.span().size_bytes() + tree.nodes.span().size_bytes();
    }

private:
    explicit kd_tree(std::shared_ptr<const searcher_type> built) : base(std::move(built)) {}

    template <class Derived>
    static std::shared_ptr<const searcher_type> build(const Eigen::DenseBase<Derived>& points,
                                                      const metric_type& metric, detail::split_rule<Scalar> rule,
                                                      const tree_options& options) {
        constexpr std::string_view call = "knn::kd_tree";
        const auto input = detail::points_input<Scalar, Dim>(call, points, detail::embedding_for<Metric>, options);
        const detail::checked_points checked(call, input.view(), metric, options);
        return std::make_shared<const searcher_type>(checked, options.bucket_size, rule);
    }
};

/// Deduces the number type and the dimension from the points.
template <class Derived>
kd_tree(const Eigen::DenseBase<Derived>&, const tree_options& = {})
    -> kd_tree<scalar_for<Derived>, Derived::ColsAtCompileTime>;

/// Deduces the metric too.
template <class Derived, policy_argument Metric>
kd_tree(const Eigen::DenseBase<Derived>&, const Metric&, const tree_options& = {})
    -> kd_tree<scalar_for<Derived, Metric>, Derived::ColsAtCompileTime, Metric>;

/// The same with split policies.
template <class Derived, class Metric, policy_argument Axis, class Value = sampled_median>
kd_tree(const Eigen::DenseBase<Derived>&, const Metric&, Axis, Value = {}, const tree_options& = {})
    -> kd_tree<scalar_for<Derived, Metric>, Derived::ColsAtCompileTime, Metric>;

} // namespace starling::knn
