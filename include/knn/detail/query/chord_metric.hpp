#pragma once

#include <knn/detail/query/embedding.hpp>
#include <knn/metrics/cosine.hpp>
#include <knn/metrics/euclidean.hpp>
#include <knn/metrics/great_circle.hpp>
#include <knn/metrics/metric.hpp>
#include <starling/matrix.hpp>
#include <starling/support/require.hpp>

#include <Eigen/Core>

#include <concepts>
#include <optional>

namespace starling::knn::detail {

/// The metrics whose points are stored as unit vectors.
template <class Metric>
concept on_unit_vectors = std::same_as<Metric, great_circle> || std::same_as<Metric, cosine>;

/// Within these limits, no arc overflows or underflows.
constexpr bool is_sphere_radius(double radius) {
    return radius >= 1e-100 && radius <= 1e100;
}

/// Either of those metrics, so that one searcher is compiled for both. They differ only once a total is finished.
class chord_metric {
public:
    explicit chord_metric(cosine /*metric*/) {}

    explicit chord_metric(const great_circle& metric) : arc_(metric) {
        const double radius = metric.radius.value_or(1);
        require_setting(is_sphere_radius(radius), "knn::great_circle", "radius", radius,
                        " is out of range; use 1e-100 to 1e100, or none for distances in degrees");
    }

    /// None for the cosine.
    [[nodiscard]] const std::optional<great_circle>& arc() const { return arc_; }

    template <number_pack T>
    [[nodiscard]] T add(const T& total, const T& a, const T& b, Eigen::Index axis) const {
        return euclidean{}.add(total, a, b, axis);
    }

    template <number_pack T>
    [[nodiscard]] T distance(const T& total) const {
        return arc_ ? arc_->distance(total) : cosine{}.distance(total);
    }

    [[nodiscard]] double total(double distance) const {
        return arc_ ? arc_->total(distance) : cosine{}.total(distance);
    }

private:
    std::optional<great_circle> arc_;
};

/// Whether a compiled metric's total is the squared Euclidean distance between the stored points.
template <class Metric>
inline constexpr bool totals_squares = std::same_as<Metric, euclidean> || std::same_as<Metric, chord_metric>;

/// The embedding that a metric's points need, by the user's type.
template <class Metric>
inline constexpr embedding embedding_for = std::same_as<Metric, great_circle> ? embedding::longitude_latitude
                                           : std::same_as<Metric, cosine>     ? embedding::direction
                                                                              : embedding::none;

/// The same by a compiled metric.
template <metric Metric>
embedding embedding_of([[maybe_unused]] const Metric& metric) {
    static_assert(!on_unit_vectors<Metric>, "pass the result of checked_metric");
    if constexpr (std::same_as<Metric, chord_metric>)
        return metric.arc() ? embedding_for<great_circle> : embedding_for<cosine>;
    return embedding::none;
}

/// The `Dim` of the searcher behind an index with these template arguments.
template <real Scalar, int Dim, class Metric>
struct searcher_dimension {
    static constexpr bool is_arc = std::same_as<Metric, great_circle>;
    static_assert(!is_arc || std::same_as<Scalar, double>,
                  "knn: great_circle needs an index of double, since float would lose 0.4 m on the Earth");
    static_assert(!is_arc || Dim == 2 || Dim == Eigen::Dynamic,
                  "knn: great_circle takes 2 columns, longitude and then latitude");
    static constexpr int value = is_arc ? 3 : Dim;
};

} // namespace starling::knn::detail
