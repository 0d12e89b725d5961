#pragma once

#include <asyncopt/detail/search/any_state.hpp>
#include <asyncopt/spaces/region.hpp>
#include <asyncopt/updaters/updater.hpp>
#include <starling/detail/compiled.hpp>
#include <starling/support/require.hpp>

#include <cstdint>

namespace starling::asyncopt {

namespace detail {

template <starling::detail::lazy>
any_state<region> start_portfolio(const region& domain, std::int64_t budget, bool noisy);

} // namespace detail

/// The default updater. Descents, two series of CMA-ES runs, L-SHADE and line searches along the axes run side by
/// side, and whichever is lowering the best value gets most of the jobs.
struct portfolio {
    std::int64_t budget = 0; ///< the evaluations to plan for; 0: the run's, or 1,000 per dimension if it has none

    template <starling::detail::lazy Lazy = void>
    [[nodiscard]] detail::any_state<region> start(const region& domain, const run_plan& plan) const {
        support::require_at_least("asyncopt::portfolio", "budget", budget, 0);
        const std::int64_t planned = detail::planned_budget(budget, plan, 1000 * domain.dimension());
        return detail::start_portfolio<Lazy>(domain, planned, plan.noisy);
    }
};

} // namespace starling::asyncopt

#ifndef STARLING_COMPILED
#include <asyncopt/detail/methods/portfolio/state.hpp>
#endif
