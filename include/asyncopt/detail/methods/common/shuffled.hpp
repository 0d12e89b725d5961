#pragma once

#include <starling/random.hpp>

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <vector>

namespace starling::asyncopt::detail {

/// The numbers below `count`, in random order.
inline std::vector<int> shuffled(int count, random_stream& random) {
    std::vector<int> order(static_cast<std::size_t>(count));
    std::iota(order.begin(), order.end(), 0);
    for (int left = count; left > 1; --left)
        std::iter_swap(order.begin() + left - 1, order.begin() + random.below(left));
    return order;
}

} // namespace starling::asyncopt::detail
