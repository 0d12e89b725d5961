#pragma once

#include <asyncopt/detail/methods/islands/state.hpp>
#include <asyncopt/migration.hpp>
#include <asyncopt/topologies/ring.hpp>
#include <asyncopt/topologies/topology.hpp>
#include <asyncopt/updaters/updater.hpp>

#include <concepts>
#include <cstdint>

namespace starling::asyncopt {

namespace detail {

template <class Topology>
Topology default_islands() {
    if constexpr (topology<Topology>) {
        return Topology(8);
    } else {
        return {};
    }
}

} // namespace detail

/// Several searches that now and then send some of their genomes to their neighbours. No island waits for another.
template <std::copy_constructible Updater, class Topology = ring, migration_schedule Interval = std::int64_t,
          migration_schedule Migrants = std::int64_t, migrant_choice Choice = best_migrants>
struct islands {
    static_assert(detail::explain_topology<Topology>());

    Updater updater{}; ///< for every island; or a std::tuple of updaters, which the islands get in turn
    Topology topology = detail::default_islands<Topology>();
    Interval interval{};   ///< an island's results between its migrations; 0: by its population and budget
    Migrants migrants = 1; ///< how many go to each neighbour
    Choice choice{};

    template <class Domain>
    [[nodiscard]] auto start(const Domain& domain, const run_plan& plan) const {
        if constexpr (asyncopt::topology<Topology>) {
            return detail::island_state<Domain, islands>(*this, domain, plan);
        } else { // it has been refused above, and no further error is to follow
            return islands<Updater>{updater}.start(domain, plan);
        }
    }
};

} // namespace starling::asyncopt
