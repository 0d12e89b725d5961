#pragma once

#include <asyncopt/detail/runtime/setting_binder.hpp>
#include <asyncopt/detail/search/any_state.hpp>
#include <asyncopt/recombination.hpp>
#include <asyncopt/runtime/any_updater.hpp>
#include <asyncopt/updaters/cma_es.hpp>
#include <asyncopt/updaters/differential_evolution.hpp>
#include <asyncopt/updaters/genetic_search.hpp>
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

/// Calls `visit(name, default settings, bind)` for each kind; `bind(settings, binder)` names the settings' fields.
template <class Visit>
void for_each_updater(const Visit& visit) {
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

/// Calls `use(updater, all its settings)` with the updater that `chosen` stands for.
template <class Use>
void with_updater(const any_updater& chosen, const Use& use) {
    constexpr std::string_view call = "asyncopt::any_updater";

    bool known = false;
    for_each_updater([&](std::string_view name, auto updater, const auto& bind) {
        if (!same_name(name, chosen.kind)) return;
        known = true;
        setting_binder binder(call, chosen.settings);
        bind(updater, binder);
        use(updater, binder.finish(name));
    });
    if (!known)
        support::refuse_setting(call, "updater", chosen.kind, " is unknown; use one of ",
                                support::comma_list(any_updater::kinds()));
}

} // namespace detail

template <starling::detail::lazy>
std::vector<std::string> any_updater::kinds() {
    std::vector<std::string> names;
    detail::for_each_updater([&](const char* name, const auto&... /*rest*/) { names.emplace_back(name); });
    return names;
}

template <starling::detail::lazy>
std::map<std::string, setting_value> any_updater::all_settings() const {
    std::map<std::string, setting_value> all;
    detail::with_updater(*this, [&](const auto& /*updater*/, const auto& values) { all = values; });
    return all;
}

template <starling::detail::lazy>
detail::any_state<region> any_updater::start(const region& domain, const run_plan& plan) const {
    std::vector<detail::any_state<region>> started;
    detail::with_updater(*this, [&](const auto& updater, const auto& /*values*/) {
        started.push_back(detail::start_erased(updater, domain, plan));
    });
    return std::move(started.front());
}

} // namespace starling::asyncopt
