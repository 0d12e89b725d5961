#pragma once

#include <asyncopt/detail/dense.hpp>
#include <asyncopt/score.hpp>
#include <asyncopt/spaces/region.hpp>

#include <cstdint>

namespace starling::asyncopt::detail {

/// What the members of the portfolio know of the search as a whole.
struct standing {
    region domain;
    std::int64_t budget = 0; ///< doubles whenever it is overrun
    bool noisy = false;
    std::int64_t spent = 0;
    vector best_x{};
    score best{};
};

} // namespace starling::asyncopt::detail
