#pragma once

#include <graphml/detail/row_reader.hpp>
#include <graphml/detail/transforms.hpp>
#include <starling/matrix.hpp>
#include <starling/support/memory.hpp>
#include <starling/support/require.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <concepts>
#include <string_view>
#include <vector>

// Each function takes any matrix with a point in each row, and returns a new one. A row that is not finite has
// no data: it does not bear on the others, and comes back as NaN.
namespace starling::graphml {

/// The rows of a matrix are the pixels of one or more such images, line by line.
struct image_shape {
    Eigen::Index height = 0;
    Eigen::Index width = 0;
};

namespace detail {

template <real T = float, class Derived>
row_matrix<T> marked_copy(std::string_view call, const Eigen::DenseBase<Derived>& features, bool zeros_too = false) {
    require(features.cols() > 0, call, ": the features have no columns");
    require_memory(static_cast<double>(features.rows()) * static_cast<double>(features.cols()) * sizeof(T), call);
    row_matrix<T> copy = features.derived().template cast<T>();
    mark_no_data(copy, zeros_too);
    return copy;
}

} // namespace detail

/// Zero rows as NaN. The functions below would otherwise take them for data.
template <class Derived>
[[nodiscard]] row_matrix<float> mask_zeros(const Eigen::DenseBase<Derived>& features) {
    return detail::marked_copy("graphml::mask_zeros", features, /*zeros_too=*/true);
}

/// The columns with these numbers, from 0.
template <class Derived>
[[nodiscard]] row_matrix<float> select_bands(const Eigen::DenseBase<Derived>& features,
                                             const std::vector<Eigen::Index>& bands) {
    constexpr std::string_view call = "graphml::select_bands";
    for (const Eigen::Index band : bands) support::require_between(call, "band", band, 0, features.cols() - 1);
    return detail::marked_copy(call, features.derived()(Eigen::seqN(0, features.rows()), bands));
}

/// Each column with mean 0 and deviation 1. Use it with the `gaussian` kernel.
template <class Derived>
[[nodiscard]] row_matrix<float> standardize(const Eigen::DenseBase<Derived>& features) {
    auto x = detail::marked_copy<detail::wide_enough<typename Derived::Scalar>>("graphml::standardize", features);
    detail::standardize_columns(x);
    if constexpr (std::same_as<decltype(x), row_matrix<float>>) {
        return x;
    } else {
        return x.template cast<float>();
    }
}

/// Each pixel as the mean of the square of `size` x `size` around it, as far as that lies in its image.
template <class Derived>
[[nodiscard]] row_matrix<float> patch_means(const Eigen::DenseBase<Derived>& features, image_shape shape,
                                            Eigen::Index size) {
    constexpr std::string_view call = "graphml::patch_means";
    detail::require_images(call, features.rows(), shape.height, shape.width, size);
    row_matrix<float> x = detail::marked_copy(call, features);
    detail::average_patches(x, shape.height, shape.width, size);
    return x;
}

/// Each pixel as all those of that square side by side, line by line, which keeps their texture. The pixel itself
/// stands in for those outside the image or without data.
template <class Derived>
[[nodiscard]] row_matrix<float> patches(const Eigen::DenseBase<Derived>& features, image_shape shape,
                                        Eigen::Index size) {
    using Eigen::Index;
    constexpr std::string_view call = "graphml::patches";
    detail::require_images(call, features.rows(), shape.height, shape.width, size);
    const row_matrix<float> x = detail::marked_copy(call, features);
    support::require_memory(static_cast<double>(x.size() * size * size) * sizeof(float), call, ": the patches");
    row_matrix<float> all(x.rows(), x.cols() * size * size);
    for (Index row = 0; row < x.rows(); ++row) {
        for (Index place = 0; place < size * size; ++place) {
            const Index down = place / size - size / 2;
            const Index across = place % size - size / 2;
            const Index y = row / shape.width % shape.height + down;
            const Index c = row % shape.width + across;
            const Index other = row + down * shape.width + across;
            const bool usable = y >= 0 && y < shape.height && c >= 0 && c < shape.width && detail::has_data(x, other) &&
                                detail::has_data(x, row);
            all.row(row).segment(place * x.cols(), x.cols()) = x.row(usable ? other : row);
        }
    }
    return all;
}

} // namespace starling::graphml
