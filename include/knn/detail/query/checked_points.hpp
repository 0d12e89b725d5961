#pragma once

#include <knn/detail/query/call_context.hpp>
#include <knn/detail/query/checked_metric.hpp>
#include <knn/detail/query/matrix_input.hpp>
#include <knn/detail/query/point_store.hpp>
#include <knn/detail/query/present_rows.hpp>
#include <knn/detail/query/validation.hpp>
#include <starling/support/require.hpp>

#include <Eigen/Core>

#include <cstdint>
#include <string_view>
#include <utility>

namespace starling::knn::detail {

/// The points of a new index as Scalars, embedded as its metric needs. Their shape and size are checked before any is
/// copied. `Dim` counts the user's columns. `beside` surrounds any points that they are to join.
template <real Scalar, int Dim, class Derived, class Options>
matrix_input<Scalar> points_input(std::string_view call, const Eigen::DenseBase<Derived>& points, embedding kind,
                                  const Options& options, const bounds* beside = nullptr) {
    require_embeddable(call, kind, points.cols());
    require_dimension<Dim>(call, points.cols());
    require(std::cmp_less_equal(points.rows(), max_points), call, ": there are ", points.rows(),
            " points; the limit is ", max_points);
    const double bytes_each = static_cast<double>(points.cols()) * sizeof(Scalar) + 4;
    require_memory(static_cast<double>(points.rows()) * bytes_each, call, ": ", points.rows(), " points");
    const call_context context(call, options.threads, options.stop);
    return {{call, "points"}, points, {beside, /*with_own=*/true}, {kind, options.skip_missing, &context}};
}

/// What a searcher is built from: valid points without the rows that lack data, and the metric adapted to them.
template <real Scalar, metric Metric>
class checked_points {
public:
    /// `points` come from points_input. They and `options` must outlive it.
    template <class Options>
    checked_points(std::string_view call, const point_view<Scalar>& points, const Metric& metric,
                   const Options& options)
        : context_(call, options.threads, options.stop), skip_missing_(options.skip_missing),
          metric_(adapted_metric<Scalar>(call, metric, points.dimension)),
          present_(points, require_valid({call, "points"}, points, periods_of(metric_), context_, skip_missing_)) {}

    [[nodiscard]] const call_context& context() const { return context_; }
    [[nodiscard]] const Metric& metric() const { return metric_; }

    /// The rows that have data.
    [[nodiscard]] const point_view<Scalar>& view() const { return present_.view(); }

    /// The row of each of them; null if none is missing.
    [[nodiscard]] const std::uint32_t* origins() const { return present_.origins(); }

    /// Completes a store that was built from `view()`.
    void finish(point_store<Scalar>& store) const {
        require_measurable(context_.call(), store.box);
        present_.renumber(store);
        store.skip_missing = skip_missing_;
        store.embedded = embedding_of(metric_);
    }

private:
    call_context context_;
    bool skip_missing_;
    Metric metric_;
    present_rows<Scalar> present_;
};

} // namespace starling::knn::detail
