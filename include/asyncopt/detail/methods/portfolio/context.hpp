#pragma once

#include <asyncopt/detail/methods/common/evaluated_point.hpp>
#include <asyncopt/spaces/region.hpp>

#include <cstdint>

namespace starling::asyncopt::detail {

/// What the members of the portfolio know of the search as a whole.
struct portfolio_context {
    region domain;
    std::int64_t budget = 0; ///< doubles whenever it is overrun
    bool noisy = false;
    std::int64_t spent = 0;
    evaluated_point best{};
};

} // namespace starling::asyncopt::detail
