#pragma once

#include <asyncopt/detail/methods/common/dense.hpp>
#include <asyncopt/detail/methods/common/operators.hpp>
#include <starling/random.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <vector>

namespace starling::asyncopt::detail {

/// Orthogonal sampling: standard normal vectors in blocks, within which each is orthogonal to all the others. Jobs that
/// are out together then never probe the same direction.
class orthogonal_directions {
public:
    vector next(Eigen::Index d, random_stream& random) {
        if (std::ssize(block_) >= std::min(d, max_block)) block_.clear();
        vector z = normal_vector(d, random);
        const double length = z.norm();
        for (const vector& earlier : block_) z -= earlier.dot(z) * earlier;
        return length * block_.emplace_back(z.normalized());
    }

private:
    static constexpr Eigen::Index max_block = 20; ///< in more dimensions, chance makes them nearly orthogonal

    std::vector<vector> block_;
};

} // namespace starling::asyncopt::detail
