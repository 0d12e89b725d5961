#pragma once

#include <asyncopt/options.hpp>
#include <asyncopt/spaces/bits.hpp>
#include <asyncopt/topologies/x_net.hpp>
#include <asyncopt/updaters/cellular.hpp>
#include <asyncopt/updaters/portfolio.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace starling::asyncopt::detail {

template <class Space>
portfolio default_updater(const Space& /*space*/, const options& /*settings*/) {
    return {};
}

/// A grid that the budget gives about four generations per bit.
inline cellular<> default_updater(const bits& space, const options& settings) {
    const double cells = static_cast<double>(settings.max_evaluations) / (4.0 * space.size());
    const std::int64_t side = std::llround(std::sqrt(std::clamp(cells, 4.0, 16'384.0)));
    return {.topology = x_net(side, side), .lazy = !settings.noisy};
}

} // namespace starling::asyncopt::detail
