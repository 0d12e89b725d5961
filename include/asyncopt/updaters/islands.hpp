#pragma once

#include <asyncopt/detail/methods/islands/state.hpp>
#include <asyncopt/migration.hpp>
#include <asyncopt/topologies/ring.hpp>
#include <asyncopt/topologies/topology.hpp>
#include <asyncopt/updaters/updater.hpp>

#include <concepts>
#include <cstdint>

namespace starling::asyncopt {

/// Several searches that now and then send some of their genomes to their neighbours. No island waits for another.
template <std::copy_constructible Updater, asyncopt::topology Topology = ring,
          migration_schedule Interval = std::int64_t, migration_schedule Migrants = std::int64_t,
          migrant_choice Choice = best_migrants>
struct islands {
    Updater updater{}; ///< for every island; or a std::tuple of updaters, which the islands get in turn
    Topology topology = Topology(8);
    Interval interval{};   ///< an island's results between its migrations; 0: by its population and budget
    Migrants migrants = 1; ///< how many go to each neighbour
    Choice choice{};

    template <class Domain>
    [[nodiscard]] auto start(const Domain& domain, const run_plan& plan) const {
        return detail::island_state<Domain, islands>(*this, domain, plan);
    }
};

} // namespace starling::asyncopt
