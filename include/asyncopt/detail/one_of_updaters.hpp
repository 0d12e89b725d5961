#pragma once

#include <asyncopt/detail/methods/islands/any_breeder.hpp>
#include <asyncopt/updaters/updater.hpp>

#include <cstddef>
#include <tuple>

namespace starling::asyncopt::detail {

/// One of several updaters, chosen at run time, with which a search is compiled once for all of them.
template <class... Updaters>
struct one_of_updaters {
    std::size_t which = 0;

    template <class Domain>
    [[nodiscard]] auto start(const Domain& domain, const run_plan& plan) const {
        return any_breeder<Domain, std::tuple<Updaters...>>({}, which, domain, plan);
    }
};

} // namespace starling::asyncopt::detail
