#pragma once

#include <asyncopt/detail/search/updater_adapter.hpp>
#include <asyncopt/score.hpp>
#include <asyncopt/updaters/updater.hpp>
#include <starling/random.hpp>

#include <boost/mp11/algorithm.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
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
    using genome = typename Domain::genome_type;
    using states = std::variant<updater_adapter<Domain, Updaters>...>;

public:
    using memo = std::variant<typename updater_adapter<Domain, Updaters>::memo...>;

    /// Starts updater number `which`, counted around the tuple.
    any_breeder(const std::tuple<Updaters...>& updaters, std::size_t which, const Domain& domain, const run_plan& plan)
        : state_(boost::mp11::mp_with_index<sizeof...(Updaters)>(which % sizeof...(Updaters), [&](auto i) {
              return states(std::in_place_index<i>, std::get<i>(updaters), domain, plan);
          })) {}

    memo ask(genome& x, random_stream& random) {
        return visit([&](auto& own, auto i) { return memo(std::in_place_index<i>, own.ask(x, random)); });
    }

    void tell(const genome& x, score result, const memo& job, std::span<const double> constraints = {}) {
        visit([&](auto& own, auto i) { own.tell(x, result, std::get<i>(job), constraints); });
    }

    void adopt(const genome& x, score result, std::span<const double> constraints = {}) {
        visit([&](auto& own, auto /*i*/) { own.adopt(x, result, constraints); });
    }

    void forget(const memo& job) {
        visit([&](auto& own, auto i) { own.forget(std::get<i>(job)); });
    }

    [[nodiscard]] bool would_use(const genome& x, score result, const memo& job) const {
        return visit([&](const auto& own, auto i) { return own.would_use(x, result, std::get<i>(job)); });
    }

    [[nodiscard]] bool ready() const {
        return visit([](const auto& own, auto /*i*/) { return own.ready(); });
    }

    [[nodiscard]] std::optional<genome> estimate() const {
        return visit([](const auto& own, auto /*i*/) { return own.estimate(); });
    }

    [[nodiscard]] std::int64_t population() const {
        return visit([](const auto& own, auto /*i*/) { return own.population(); });
    }

    [[nodiscard]] score member(int index, genome& x) const {
        return visit([&](const auto& own, auto /*i*/) { return own.member(index, x); });
    }

private:
    /// Calls `use(state, i)`, where `std::get<i>` gives that state's own kind of memo.
    template <class Use>
    auto visit(const Use& use) {
        return boost::mp11::mp_with_index<sizeof...(Updaters)>(state_.index(),
                                                               [&](auto i) { return use(std::get<i>(state_), i); });
    }

    template <class Use>
    [[nodiscard]] auto visit(const Use& use) const {
        return boost::mp11::mp_with_index<sizeof...(Updaters)>(state_.index(),
                                                               [&](auto i) { return use(std::get<i>(state_), i); });
    }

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
