#pragma once

#include <graphml/detail/input/feature_view.hpp>
#include <starling/matrix.hpp>

#include <Eigen/Core>

#include <algorithm>

namespace starling::graphml::detail {

/// Copies rows of a feature_view as they are. Each thread needs one of its own.
class row_copier {
public:
    explicit row_copier(const feature_view& features)
        : features_(&features), floats_(features.as_double ? 0 : features.columns),
          doubles_(features.as_double ? features.columns : 0) {}

    /// Writes the row, less `origin` if that is given. The difference is taken in double.
    template <real T>
    void copy(Index row, T* to, const double* origin = nullptr) {
        if (features_->as_double) {
            copy_through(doubles_.data(), row, to, origin);
        } else {
            copy_through(floats_.data(), row, to, origin);
        }
    }

private:
    template <real Wide, real T>
    void copy_through(Wide* buffer, Index row, T* to, const double* origin) const {
        const Wide* from = buffer;
        if (features_->in_place) {
            from = reinterpret_cast<const Wide*>(features_->data + row * features_->row_bytes);
        } else {
            features_->convert(*features_, row, buffer);
        }
        if (origin == nullptr) {
            std::transform(from, from + features_->columns, to, [](Wide x) { return static_cast<T>(x); });
        } else {
            std::transform(from, from + features_->columns, origin, to,
                           [](double x, double zero) { return static_cast<T>(x - zero); });
        }
    }

    const feature_view* features_;
    Eigen::VectorXf floats_;
    Eigen::VectorXd doubles_;
};

/// A copy of some rows, as they are.
template <lazy = void>
row_matrix<float> copy_of_rows(const feature_view& features, const row_list& rows) {
    row_matrix<float> x(rows.size(), features.columns);
    row_copier copier(features);
    for (Index i = 0; i < rows.size(); ++i) copier.copy(rows[i], &x(i, 0));
    return x;
}

} // namespace starling::graphml::detail
