#pragma once

#include <asyncopt/spaces/bits.hpp>
#include <asyncopt/topologies/x_net.hpp>
#include <asyncopt/updaters/cellular.hpp>
#include <asyncopt/updaters/portfolio.hpp>
#include <asyncopt/updaters/updater.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <type_traits>

namespace starling::asyncopt::detail {

/// A grid that the budget gives about four generations per bit.
struct grid_for_budget {
    template <std::same_as<bits> Bits>
    static auto start(const Bits& space, const run_plan& plan) {
        const double cells = static_cast<double>(plan.budget) / (4.0 * space.size());
        const std::int64_t side = std::llround(std::sqrt(std::clamp(cells, 4.0, 16'384.0)));
        return cellular<>{.topology = x_net(side, side), .lazy = !plan.noisy}.start(space, plan);
    }
};

template <class Space>
using default_updater = std::conditional_t<std::same_as<domain_of<Space>, bits>, grid_for_budget, portfolio>;

} // namespace starling::asyncopt::detail
