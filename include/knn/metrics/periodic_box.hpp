#pragma once

#include <knn/metrics/metric.hpp>
#include <starling/support/require.hpp>

#include <Eigen/Core>

#include <cstddef>
#include <initializer_list>
#include <utility>
#include <vector>

namespace starling::knn {

/// The straight line in a box whose opposite faces are joined. A coordinate lies between 0 and its axis's size; an axis
/// of infinite size is an ordinary one.
class periodic_box {
public:
    /// One size for each axis, or a single one for all.
    explicit periodic_box(std::vector<double> sizes) : sizes_(std::move(sizes)) {
        support::require(!sizes_.empty(), "knn::periodic_box: there are no sizes; give one, or one for each axis");
        for (std::size_t axis = 0; axis < sizes_.size(); ++axis) {
            support::require(sizes_[axis] > 0, "knn::periodic_box: size ", axis, " is ", sizes_[axis],
                             "; use a size above 0, or infinity for an axis that does not wrap");
        }
    }

    /// The same from a list.
    periodic_box(std::initializer_list<double> sizes) : periodic_box(std::vector(sizes)) {}

    /// One size for all axes.
    explicit periodic_box(double size) : periodic_box(std::vector{size}) {}

    /// The sizes as they were given.
    [[nodiscard]] const std::vector<double>& sizes() const { return sizes_; }

    /// min(|a - b|, size - |a - b|).
    template <number_pack T>
    [[nodiscard]] [[gnu::always_inline]] T gap(const T& a, const T& b, Eigen::Index axis) const {
        const T low = min(a, b);
        const T high = max(a, b);
        const T size(sizes_[sizes_.size() > 1 ? static_cast<std::size_t>(axis) : 0]);
        return min(high - low, (size - high) + low); // in this order, no rounding error is magnified
    }

    /// total + gap^2.
    template <number_pack T>
    [[nodiscard]] T add(const T& total, const T& a, const T& b, Eigen::Index axis) const {
        const T shortest = gap(a, b, axis);
        return total + shortest * shortest;
    }

    /// The square root of the total.
    template <number_pack T>
    [[nodiscard]] T distance(const T& total) const {
        return sqrt(total);
    }

    /// The square of the distance.
    [[nodiscard]] double total(double distance) const { return distance * distance; }

private:
    std::vector<double> sizes_;
};

} // namespace starling::knn
