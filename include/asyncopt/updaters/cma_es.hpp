#pragma once

#include <asyncopt/detail/search/any_state.hpp>
#include <asyncopt/spaces/region.hpp>
#include <asyncopt/updaters/updater.hpp>
#include <starling/detail/compiled.hpp>

#include <cstdint>

namespace starling::asyncopt {

/// Asynchronous CMA-ES with restarts: it learns the shape of the valley that it is in, and when it has converged or
/// stalled it starts again elsewhere with a larger population. Beyond 200 dimensions it learns only each one's scale.
struct cma_es {
    std::int64_t population = 0; ///< of the first run; 0: 4 + 3 ln d. It grows to match the jobs in flight.
    double step = 0.25;          ///< the first standard deviation, as a share of each parameter's range
    double growth = 2;           ///< each restart multiplies the population by this

    template <starling::detail::lazy = void>
    [[nodiscard]] detail::any_state<region> start(const region& domain, const run_plan& plan) const;
};

} // namespace starling::asyncopt

#ifndef STARLING_COMPILED
#include <asyncopt/detail/methods/cma/state.hpp>
#endif
