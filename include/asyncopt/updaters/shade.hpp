#pragma once

#include <asyncopt/detail/methods/common/population.hpp>
#include <asyncopt/detail/methods/shade/state.hpp>
#include <asyncopt/spaces/region.hpp>
#include <asyncopt/updaters/updater.hpp>
#include <starling/support/require.hpp>

#include <cstdint>
#include <string_view>

namespace starling::asyncopt {

/// Asynchronous success-history differential evolution (Tanabe and Fukunaga): it learns its own weight and crossover
/// rate from the trials that succeed, and starts again when its population has collapsed.
struct shade {
    std::int64_t population = 100;

    [[nodiscard]] auto start(const region& domain, const run_plan& /*plan*/) const {
        detail::checked_population("asyncopt::shade", population, 4, domain);
        return detail::shade_state(domain, population, population, 0);
    }
};

/// SHADE with a population that shrinks linearly to 4 over the budget: broad at first, quick at the end.
struct l_shade {
    std::int64_t population = 0; ///< at the start; 0: 18 per dimension, or fewer if the budget is small
    std::int64_t budget = 0;     ///< 0: the run's, or 10,000 per dimension if it has none

    [[nodiscard]] auto start(const region& domain, const run_plan& plan) const {
        constexpr std::string_view call = "asyncopt::l_shade";
        support::require_at_least(call, "budget", budget, 0);
        const std::int64_t planned = detail::planned_budget(budget, plan, 10'000 * domain.dimension());
        const std::int64_t size = population != 0 ? population : detail::shade_population(domain.dimension(), planned);
        return detail::shade_state(domain, detail::checked_population(call, size, 4, domain), 4, planned);
    }
};

} // namespace starling::asyncopt
