#pragma once

#include <asyncopt/detail/run/default_updater.hpp>
#include <asyncopt/detail/runtime/any_population.hpp>
#include <asyncopt/detail/runtime/setting_binder.hpp>
#include <asyncopt/detail/search/any_state.hpp>
#include <asyncopt/recombination.hpp>
#include <asyncopt/runtime/any_updater.hpp>
#include <asyncopt/updaters/cma_es.hpp>
#include <asyncopt/updaters/differential_evolution.hpp>
#include <asyncopt/updaters/genetic_search.hpp>
#include <asyncopt/updaters/islands.hpp>
#include <asyncopt/updaters/particle_swarm.hpp>
#include <asyncopt/updaters/portfolio.hpp>
#include <asyncopt/updaters/shade.hpp>
#include <starling/detail/compiled.hpp>

#include <concepts>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

// The kinds of `any_updater`, and the names of their settings.
namespace starling::asyncopt {

namespace detail {

/// Any of the built-in recombinations.
struct any_recombination {
    enum class method : std::uint8_t { simplex, average, double_shot };
    method kind = method::simplex;
    asyncopt::simplex simplex{};
    int parents = 2;

    void check() const {
        if (kind == method::simplex) simplex.check();
    }

    Eigen::MatrixXd operator()(const points& chosen, random_stream& random) const {
        if (kind == method::simplex) return simplex(chosen, random);
        if (kind == method::average) return average{}(chosen, random);
        return double_shot{}(chosen, random);
    }
};

/// Calls `visit(name, default settings, bind)` for each kind that searches only a box; `bind(settings, binder)` names
/// the settings' fields.
template <class Visit>
void for_each_box_updater(const Visit& visit) {
    visit("portfolio", portfolio{}, [](portfolio& u, setting_binder& set) { set("budget", u.budget); });
    visit("cma-es", cma_es{}, [](cma_es& u, setting_binder& set) {
        set("population", u.population);
        set("step", u.step);
        set("growth", u.growth);
    });
    visit("shade", shade{}, [](shade& u, setting_binder& set) { set("population", u.population); });
    visit("l-shade", l_shade{}, [](l_shade& u, setting_binder& set) {
        set("population", u.population);
        set("budget", u.budget);
    });
    visit("differential-evolution", differential_evolution{}, [](differential_evolution& u, setting_binder& set) {
        set("population", u.population);
        set("base", u.base, {"best", "random", "current"});
        set("crossover", u.crossover, {"binomial", "exponential"});
        set("pairs", u.pairs);
        set("weight", u.weight);
        set("crossover_rate", u.crossover_rate);
    });
    visit("particle-swarm", particle_swarm{}, [](particle_swarm& u, setting_binder& set) {
        set("population", u.population);
        set("inertia", u.inertia);
        set("cognitive", u.cognitive);
        set("social", u.social);
    });
    using genetic = genetic_search<any_recombination>;
    visit("genetic-search", genetic{}, [](genetic& u, setting_binder& set) {
        any_recombination& r = u.recombination;
        set("recombination", r.kind, {"simplex", "average", "double-shot"});
        set("population", u.population);
        set("mutation_rate", u.mutation_rate);
        if (r.kind != any_recombination::method::simplex) return;
        set("parents", r.simplex.parents);
        set("reach", r.simplex.reach);
        r.parents = r.simplex.parents;
    });
}

/// The same for all the kinds that search a domain.
template <class Domain, class Visit>
void for_each_updater(const Visit& visit) {
    if constexpr (std::same_as<Domain, region>) for_each_box_updater(visit);
    using shape = any_topology::shape;
    using cells = any_population<Domain>;
    visit("cellular", cells{any_topology()}, [](cells& u, setting_binder& set) {
        u.topology = bound_topology(set, shape::x_net, 32, 1024);
        bind_breeding<Domain>(u, set);
        set("dead", u.dead.share);
    });
    visit("panmictic", cells{any_topology()}, [](cells& u, setting_binder& set) {
        std::int64_t size = 100;
        set("population", size);
        support::require_between("asyncopt::panmictic", "population", size, 1, max_cells);
        u.topology = any_topology(size, 1, shape::complete);
        u.selection.kind = any_selection::method::local_tournament;
        bind_breeding<Domain>(u, set);
    });
    using archipelago = islands<erased_updater<Domain>, any_topology>;
    visit("islands", archipelago{}, [](archipelago& u, setting_binder& set) {
        any_updater inner;
        set("updater", inner.kind, inner.settings);
        u.updater = erase_updater<Domain>(inner);
        support::require(!same_name(inner.kind, "islands"), "asyncopt::any_updater: islands cannot hold islands");
        u.topology = bound_topology(set, shape::ring, 3, 8);
        set("interval", u.interval);
        set("migrants", u.migrants);
    });
}

/// Calls `use(updater, all its settings)` with the updater that `chosen` stands for.
template <class Domain, class Use>
void with_updater(const any_updater& chosen, const Use& use) {
    constexpr std::string_view call = "asyncopt::any_updater";
    std::vector<std::string> names;
    bool known = false;
    for_each_updater<Domain>([&](std::string_view name, auto updater, const auto& bind) {
        names.emplace_back(name);
        if (!same_name(name, chosen.kind)) return;
        known = true;
        setting_binder binder(call, chosen.settings);
        bind(updater, binder);
        use(updater, binder.finish(name));
    });
    if (!known)
        support::refuse_setting(call, "updater", chosen.kind,
                                std::same_as<Domain, bits> ? " does not search bits" : " is unknown", "; use one of ",
                                support::comma_list(names));
}

template <class Domain>
any_state<Domain> start_chosen(const any_updater& chosen, const Domain& domain, const run_plan& plan) {
    std::vector<any_state<Domain>> started;
    with_updater<Domain>(chosen, [&](const auto& updater, const auto& /*values*/) {
        started.push_back(start_erased(updater, domain, plan));
    });
    return std::move(started.front());
}

} // namespace detail

template <starling::detail::lazy>
std::vector<std::string> any_updater::kinds() {
    std::vector<std::string> names;
    detail::for_each_updater<region>([&](const char* name, const auto&... /*rest*/) { names.emplace_back(name); });
    return names;
}

template <starling::detail::lazy>
std::map<std::string, setting_value> any_updater::all_settings() const {
    std::map<std::string, setting_value> all;
    detail::with_updater<region>(*this, [&](const auto& /*updater*/, const auto& values) { all = values; });
    return all;
}

template <starling::detail::lazy>
detail::any_state<region> any_updater::start(const region& domain, const run_plan& plan) const {
    return detail::start_chosen(*this, domain, plan);
}

template <starling::detail::lazy>
detail::any_state<bits> any_updater::start(const bits& space, const run_plan& plan) const {
    if (kind != any_updater{}.kind || !settings.empty()) return detail::start_chosen(*this, space, plan);
    return detail::start_erased(detail::default_updater<bits>{}, space, plan);
}

} // namespace starling::asyncopt
