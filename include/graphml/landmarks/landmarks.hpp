#pragma once

#include <starling/matrix.hpp>

#include <Eigen/Core>

#include <type_traits>

namespace starling::graphml {

/// `policy(sample, count, threads)` gives up to `count` rows. The sample holds 20 times as many points, or all, in
/// random order. For a built-in kernel they have been scaled and shifted.
template <class Policy>
concept landmark_choice =
    std::is_invocable_r_v<row_matrix<float>, const Policy&, const row_matrix<float>&, Eigen::Index, int>;

} // namespace starling::graphml
