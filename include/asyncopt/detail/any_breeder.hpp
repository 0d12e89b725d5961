#pragma once

#include <asyncopt/detail/breeder.hpp>
#include <asyncopt/updaters/updater.hpp>

#include <boost/mp11/algorithm.hpp>

#include <cstddef>
#include <tuple>
#include <utility>
#include <variant>

namespace starling::asyncopt::detail {

/// The state of one of several updaters, chosen at run time.
template <class Domain, class Updaters>
class any_breeder;

template <class Domain, class... Updaters>
class any_breeder<Domain, std::tuple<Updaters...>> {
    static_assert((explain_updater<Updaters, Domain>() && ...));
    using states = std::variant<breeder<Domain, Updaters>...>;

public:
    using memo = std::variant<typename breeder<Domain, Updaters>::memo...>;

    /// Starts updater number `which`, counted around the tuple.
    any_breeder(const std::tuple<Updaters...>& updaters, std::size_t which, const Domain& domain, const run_plan& plan)
        : state_(boost::mp11::mp_with_index<sizeof...(Updaters)>(which % sizeof...(Updaters), [&](auto i) {
              return states(std::in_place_index<i>, std::get<i>(updaters), domain, plan);
          })) {}

    /// Calls `use(state, i)`, where `std::get<i>` gives that state's own kind of memo.
    template <class Use>
    decltype(auto) visit(const Use& use) {
        return boost::mp11::mp_with_index<sizeof...(Updaters)>(state_.index(),
                                                               [&](auto i) { return use(std::get<i>(state_), i); });
    }

    template <class Use>
    [[nodiscard]] decltype(auto) visit(const Use& use) const {
        return boost::mp11::mp_with_index<sizeof...(Updaters)>(state_.index(),
                                                               [&](auto i) { return use(std::get<i>(state_), i); });
    }

private:
    states state_;
};

template <class Updater>
std::tuple<Updater> as_tuple(const Updater& updater) {
    return std::tuple<Updater>(updater);
}

template <class... Updaters>
std::tuple<Updaters...> as_tuple(const std::tuple<Updaters...>& updaters) {
    return updaters;
}

} // namespace starling::asyncopt::detail
