#pragma once

#include <graphml/kernels/cosine.hpp>
#include <graphml/kernels/gaussian.hpp>

#include <Eigen/Core>

#include <concepts>
#include <type_traits>

namespace starling::graphml {

/// One row of features, as a kernel of your own sees it.
using point = Eigen::Map<const Eigen::VectorXf>;

namespace detail {

template <class Kernel>
concept radial = std::same_as<Kernel, cosine> || std::same_as<Kernel, gaussian>;

} // namespace detail

/// A built-in kernel, or a function of two points that gives their weight. That must be symmetric, positive
/// semi-definite and not negative, and is called from several threads at once.
template <class Kernel>
concept kernel = detail::radial<Kernel> ||
                 (std::copy_constructible<Kernel> && std::is_invocable_r_v<double, const Kernel&, point, point>);

namespace detail {

/// Refuses a wrong kernel with one sentence, and then gives one that causes no further error.
template <class Kernel>
decltype(auto) checked_kernel(const Kernel& weight) {
    static_assert(kernel<Kernel>, "graphml: a kernel is cosine, gaussian or `double(point, point) const`");
    if constexpr (kernel<Kernel>) {
        return weight;
    } else {
        return cosine{};
    }
}

} // namespace detail

} // namespace starling::graphml
