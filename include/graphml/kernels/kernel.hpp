#pragma once

#include <graphml/kernels/cosine.hpp>
#include <graphml/kernels/gaussian.hpp>

#include <Eigen/Core>

#include <concepts>
#include <type_traits>

namespace starling::graphml {

/// One row of features, as a kernel of your own sees it.
using point = Eigen::Map<const Eigen::VectorXf>;

/// `cosine` or `gaussian`.
template <class Kernel>
concept built_in_kernel = std::same_as<Kernel, cosine> || std::same_as<Kernel, gaussian>;

/// A built-in kernel, or a function of two points that gives their weight. That must be symmetric, positive
/// semi-definite and not negative, and is called from several threads at once.
template <class Kernel>
concept kernel = built_in_kernel<Kernel> ||
                 (std::copy_constructible<Kernel> && std::is_invocable_r_v<double, const Kernel&, point, point>);

} // namespace starling::graphml
