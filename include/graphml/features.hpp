#pragma once

#include <graphml/detail/input/feature_view.hpp>
#include <graphml/image_shape.hpp>
#include <starling/matrix.hpp>

#include <Eigen/Core>

#include <vector>

// Each function takes any matrix with a point in each row, and returns a new one. A row that is not finite has
// no data: it does not bear on the others, and comes back as NaN.
namespace starling::graphml {

namespace detail {

template <lazy = void>
row_matrix<float> masked_copy(const feature_view& features);
template <lazy = void>
row_matrix<float> selected_copy(const feature_view& features, const std::vector<Index>& bands);
template <lazy = void>
row_matrix<float> standardized_copy(const feature_view& features);
template <lazy = void>
row_matrix<float> averaged_copy(const feature_view& features, image_shape shape, Index size);
template <lazy = void>
row_matrix<float> concatenated_copy(const feature_view& features, image_shape shape, Index size);

} // namespace detail

/// Zero rows as NaN. The functions below would otherwise take them for data.
template <class Derived>
[[nodiscard]] row_matrix<float> mask_zeros(const Eigen::DenseBase<Derived>& features) {
    return detail::masked_copy(detail::view_of("graphml::mask_zeros", features));
}

/// The columns with these numbers, from 0.
template <class Derived>
[[nodiscard]] row_matrix<float> select_bands(const Eigen::DenseBase<Derived>& features,
                                             const std::vector<Eigen::Index>& bands) {
    return detail::selected_copy(detail::view_of("graphml::select_bands", features), bands);
}

/// Each column with mean 0 and deviation 1. Use it with the `gaussian` kernel.
template <class Derived>
[[nodiscard]] row_matrix<float> standardize(const Eigen::DenseBase<Derived>& features) {
    return detail::standardized_copy(detail::view_of("graphml::standardize", features));
}

/// Each pixel as the mean of the square of `size` x `size` around it, as far as that lies in its image.
template <class Derived>
[[nodiscard]] row_matrix<float> patch_means(const Eigen::DenseBase<Derived>& features, image_shape shape,
                                            Eigen::Index size) {
    return detail::averaged_copy(detail::view_of("graphml::patch_means", features), shape, size);
}

/// Each pixel as all those of that square side by side, line by line, which keeps their texture. The pixel itself
/// stands in for those outside the image or without data.
template <class Derived>
[[nodiscard]] row_matrix<float> patches(const Eigen::DenseBase<Derived>& features, image_shape shape,
                                        Eigen::Index size) {
    return detail::concatenated_copy(detail::view_of("graphml::patches", features), shape, size);
}

} // namespace starling::graphml

#ifndef STARLING_COMPILED
#include <graphml/detail/features/copies.hpp>
#endif
