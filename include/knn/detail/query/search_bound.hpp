#pragma once

#include <knn/detail/query/distance_kernel.hpp>
#include <knn/detail/query/points.hpp>

#include <limits>

namespace starling::knn::detail {

/// The pruning bound of a search: a point or box beyond it cannot change the answer. A negative one ends the search.
template <real Scalar>
struct search_bound {
    Scalar max_key = infinity<Scalar>;
    double max_distance = infinity<double>; ///< the same bound on exact distances
    bool needs_exact = false; ///< keys prune too little, through overflow or ties, so boxes need exact distances
};

/// The bound that keeps every point whose distance rounds to at most `radius`.
template <key_kernel Kernel>
search_bound<typename Kernel::scalar> bound_at(const Kernel& kernel, typename Kernel::scalar radius) {
    using scalar = typename Kernel::scalar;
    using limits = std::numeric_limits<scalar>;
    if (radius == infinity<scalar>) return {};
    const double distance = double{radius} * (1 + double{limits::epsilon()}) + double{limits::denorm_min()};
    const scalar key = kernel.key_of(distance);
    return {kernel.above(key), distance, !(kernel.above(key) / 2 < key) || key > limits::max() / 2};
}

} // namespace starling::knn::detail
