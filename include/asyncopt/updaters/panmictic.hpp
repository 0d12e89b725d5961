#pragma once

#include <asyncopt/detail/methods/cellular/operators.hpp>
#include <asyncopt/detail/methods/cellular/policy_checks.hpp>
#include <asyncopt/replacement.hpp>
#include <asyncopt/selection/local_tournament.hpp>
#include <asyncopt/topologies/complete.hpp>
#include <asyncopt/updaters/cellular.hpp>
#include <asyncopt/updaters/updater.hpp>
#include <starling/support/require.hpp>

#include <cstdint>
#include <optional>
#include <string_view>

namespace starling::asyncopt {

/// The classic genetic algorithm, in which anyone may mate with anyone: a `cellular` one on the `complete` graph.
template <class Selection = local_tournament, class Crossover = detail::automatic, class Mutation = detail::automatic,
          class Replacement = if_not_worse>
struct panmictic {
    static_assert(detail::explain_policies<complete, Selection, Crossover, Mutation, Replacement>());

    std::int64_t population = 100;
    Selection selection{};
    Crossover crossover{};
    Mutation mutation{};
    Replacement replacement{};
    double crossover_rate = 1;
    bool lazy = false;
    std::optional<std::int64_t> refresh{};

    template <class Domain>
    [[nodiscard]] auto start(const Domain& domain, const run_plan& plan) const {
        constexpr std::string_view call = "asyncopt::panmictic";
        support::require_between(call, "population", population, 1, detail::max_cells);
        support::require_between(call, "crossover_rate", crossover_rate, 0, 1);
        support::require_between(call, "refresh", refresh.value_or(0), 0, 1'000'000'000);
        return cellular<complete, Selection, Crossover, Mutation, Replacement>{
            complete(population), selection, crossover, mutation, replacement, crossover_rate, lazy, refresh}
            .start(domain, plan);
    }
};

} // namespace starling::asyncopt
