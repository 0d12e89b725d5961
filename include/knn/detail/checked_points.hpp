#pragma once

#include <knn/detail/input.hpp>
#include <knn/detail/points.hpp>
#include <knn/detail/present_rows.hpp>
#include <starling/support/require.hpp>
#include <starling/support/threads.hpp>

#include <Eigen/Core>

#include <cstddef>
#include <string_view>
#include <utility>

namespace starling::knn::detail {

/// The points of a new index, and its metric.
template <real Scalar, int Dim, metric Metric>
class checked_points {
    static_assert(Dim > 0 || Dim == Eigen::Dynamic, "knn: the dimension must be positive, or Eigen::Dynamic");

public:
    template <class Derived>
    checked_points(std::string_view call, const Eigen::DenseBase<Derived>& points, const Metric& metric, int threads,
                   bool skip_missing = false)
        : call_(call), threads_(thread_count(call, threads)), skip_missing_(skip_missing),
          metric_(fitted<Scalar>(call, metric, checked_dimension(call, points.rows(), points.cols()))),
          input_({call, "points"}, points, nullptr),
          present_(input_.view(), require_valid({call, "points"}, input_.view(), metric_, threads_, skip_missing)) {}

    [[nodiscard]] std::string_view call() const { return call_; }
    [[nodiscard]] int threads() const { return threads_; }
    [[nodiscard]] const Metric& metric() const { return metric_; }

    /// The rows that have data.
    [[nodiscard]] const point_view<Scalar>& view() const { return present_.view(); }

    /// Completes a store that was built from `view()`.
    void finish(point_store<Scalar>& store) const {
        require_measurable(call_, store.box);
        present_.renumber(store);
        store.skip_missing = skip_missing_;
    }

private:
    static std::size_t checked_dimension(std::string_view call, Eigen::Index size, Eigen::Index dimension) {
        require_dimension<Dim>(call, dimension);
        require(std::cmp_less_equal(size, max_points), call, ": there are ", size, " points; the limit is ",
                max_points);
        const double bytes = static_cast<double>(size) * (static_cast<double>(dimension) * sizeof(Scalar) + 4);
        require_memory(bytes, call, ": ", size, " points");
        return static_cast<std::size_t>(dimension);
    }

    std::string_view call_;
    int threads_;
    bool skip_missing_;
    Metric metric_;
    input<Scalar> input_;
    present_rows<Scalar> present_;
};

} // namespace starling::knn::detail
