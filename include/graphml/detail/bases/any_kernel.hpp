#pragma once

#include <graphml/detail/run_context.hpp>
#include <graphml/kernels/kernel.hpp>
#include <starling/matrix.hpp>

#include <concepts>
#include <functional>

namespace starling::graphml::detail {

/// Writes the weights of the point x to each landmark.
using kernel_function = std::function<void(const float* x, const row_matrix<float>& landmarks, double* weights)>;

/// A kernel as a value: the caller's own if `custom` is set, and otherwise exp(-|x - z|^2 / width).
struct any_kernel {
    bool unit_length = false;
    double width = 0;
    kernel_function custom = {};
    double length_power = 0; ///< what unit rows keep of their length
};

template <class Kernel>
any_kernel erase_kernel([[maybe_unused]] const Kernel& weight) {
    static_assert(kernel<Kernel>, "graphml: a kernel is cosine, gaussian or `double(point, point) const`");
    if constexpr (built_in_kernel<Kernel>) {
        return {std::same_as<Kernel, cosine>, weight.width};
    } else if constexpr (kernel<Kernel>) {
        return {false, 0, [weight](const float* x, const row_matrix<float>& landmarks, double* weights) {
                    const Index size = landmarks.cols();
                    for (Index j = 0; j < landmarks.rows(); ++j)
                        weights[j] = weight(point(x, size), point(landmarks.data() + j * size, size));
                }};
    } else {
        return {};
    }
}

} // namespace starling::graphml::detail
