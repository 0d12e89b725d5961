#pragma once

#include <asyncopt/detail/search/any_state.hpp>
#include <asyncopt/detail/search/updater_adapter.hpp>
#include <asyncopt/updaters/updater.hpp>

#include <array>
#include <cstddef>
#include <tuple>

namespace starling::asyncopt::detail {

/// Starts the islands' updaters. Here they all have the same.
template <class Domain, class Updater>
struct island_updaters {
    static_assert(explain_updater<Updater, Domain>());
    using adapter = adapter_for<Domain, Updater>;
    static constexpr std::size_t kinds = 1;

    static adapter start(const Updater& updater, std::size_t /*island*/, const Domain& domain, const run_plan& plan) {
        return adapter(updater.start(domain, plan));
    }
};

/// They get those of a tuple in turn.
template <class Domain, class... Updaters>
struct island_updaters<Domain, std::tuple<Updaters...>> {
    static_assert((explain_updater<Updaters, Domain>() && ...));
    using adapter = any_state<Domain>;
    static constexpr std::size_t kinds = sizeof...(Updaters);

    static adapter start(const std::tuple<Updaters...>& updaters, std::size_t island, const Domain& domain,
                         const run_plan& plan) {
        const auto erased =
            std::apply([](const auto&... each) { return std::array{erase_updater<Domain>(each)...}; }, updaters);
        return erased[island % kinds].start(domain, plan);
    }
};

} // namespace starling::asyncopt::detail
