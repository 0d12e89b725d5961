#pragma once

#include <knn/detail/metric_record.hpp>
#include <knn/detail/searchable.hpp>
#include <knn/detail/tree/engine.hpp>
#include <knn/detail/tree/file.hpp>
#include <knn/metrics.hpp>
#include <knn/neighbors.hpp>
#include <knn/options.hpp>
#include <knn/splits.hpp>
#include <starling/matrix.hpp>

#include <Eigen/Core>

#include <concepts>
#include <cstddef>
#include <filesystem>
#include <utility>

namespace starling::knn {

/// Finds exact nearest neighbours among points in few dimensions, of which it keeps a copy. Its queries are those of
/// detail::searchable. The split policies affect only the speed, never an answer.
template <real Scalar, int Dim = Eigen::Dynamic, metric Metric = euclidean>
class kd_tree : public detail::searchable<detail::tree_engine<Scalar, Dim, Metric>> {
    using engine_type = detail::tree_engine<Scalar, Dim, Metric>;

public:
    /// Each row of `points` is a point.
    template <class Derived>
    explicit kd_tree(const Eigen::DenseBase<Derived>& points, const tree_options& options = {})
        : kd_tree(points, Metric{}, options) {}

    template <class Derived, std::same_as<Metric> Same>
    kd_tree(const Eigen::DenseBase<Derived>& points, const Same& metric, const tree_options& options = {})
        : kd_tree(points, metric, largest_range{}, sampled_median{}, options) {}

    template <class Derived, std::same_as<Metric> Same, split_axis<Scalar> Axis, split_value<Scalar> Value>
    kd_tree(const Eigen::DenseBase<Derived>& points, const Same& metric, Axis axis, Value value,
            const tree_options& options = {})
        : kd_tree(engine_type(detail::checked_points<Scalar, Dim, Metric>("knn::kd_tree", points, metric,
                                                                          options.threads, options.skip_missing),
                              options.bucket_size,
                              detail::split_rule<Scalar, Axis, Value>{std::move(axis), std::move(value)})) {}

    /// Writes the file whole or not at all. It holds the points, the tree, and which metric this is.
    void save(const std::filesystem::path& path) const {
        detail::save_tree(this->engine().layout(), detail::record_of(this->engine().metric()), path);
    }

    /// Maps a saved tree into memory, after checking all of it. The file must not be changed in place meanwhile. A
    /// periodic box comes from the file. Where the type's metric may not be the one that is meant, a note on standard
    /// error says so.
    [[nodiscard]] static kd_tree open(const std::filesystem::path& path) {
        const support::mapped_file file(path);
        return open(file, detail::restored<Metric>(file, detail::read_tree_settings(file).metric));
    }

    /// The same with any metric, whichever the tree was saved with.
    [[nodiscard]] static kd_tree open(const std::filesystem::path& path, const Metric& metric) {
        return open(support::mapped_file(path), metric);
    }

    /// The same for a file that is in memory already.
    [[nodiscard]] static kd_tree open(const support::mapped_file& file, const Metric& metric) {
        detail::tree_layout<Scalar> tree = detail::open_tree<Scalar>(file);
        const std::size_t dimension = tree.store.dimension;
        file.require(Dim == Eigen::Dynamic || std::cmp_equal(dimension, Dim), "the tree has ", dimension,
                     " dimensions, but the type says ", Dim);
        Metric fitted = detail::fitted<Scalar>(file.name(), metric, dimension);
        if constexpr (std::same_as<Metric, periodic_box>) detail::require_inside(file.name(), tree.store.box, fitted);
        return kd_tree(engine_type(std::move(tree), std::move(fitted)));
    }

    /// The memory that the points and the tree take.
    [[nodiscard]] std::size_t bytes() const {
        const detail::tree_layout<Scalar>& tree = this->engine().layout();
        return tree.store.coordinates.span().size_bytes() + tree.store.rows.span().size_bytes() +
               tree.boxes.span().size_bytes() + tree.nodes.span().size_bytes();
    }

private:
    explicit kd_tree(engine_type built) : detail::searchable<engine_type>(std::move(built)) {}
};

template <class Derived>
kd_tree(const Eigen::DenseBase<Derived>&, const tree_options& = {})
    -> kd_tree<detail::scalar_for<Derived>, Derived::ColsAtCompileTime>;

template <class Derived, metric Metric>
kd_tree(const Eigen::DenseBase<Derived>&, const Metric&, const tree_options& = {})
    -> kd_tree<detail::scalar_for<Derived>, Derived::ColsAtCompileTime, Metric>;

template <class Derived, metric Metric, class Axis, class Value>
kd_tree(const Eigen::DenseBase<Derived>&, const Metric&, Axis, Value, const tree_options& = {})
    -> kd_tree<detail::scalar_for<Derived>, Derived::ColsAtCompileTime, Metric>;

} // namespace starling::knn
