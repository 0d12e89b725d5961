#pragma once

#include <asyncopt/crossover.hpp>
#include <asyncopt/detail/runtime/any_topology.hpp>
#include <asyncopt/detail/runtime/setting_binder.hpp>
#include <asyncopt/mutation.hpp>
#include <asyncopt/replacement.hpp>
#include <asyncopt/selection.hpp>
#include <asyncopt/updaters/cellular.hpp>

#include <concepts>
#include <cstdint>
#include <optional>

// A `cellular` whose policies are values, and the names of its settings.
namespace starling::asyncopt::detail {

struct any_selection {
    enum class method : std::uint8_t { best_on_walk, local_tournament };
    method kind = method::best_on_walk;
    int draws = 2;

    void check() const { kind == method::best_on_walk ? best_on_walk{draws}.check() : local_tournament{draws}.check(); }

    template <topology Topology, std::invocable<int> Scores>
    int operator()(const Topology& graph, int cell, const Scores& score_of, random_stream& random) const {
        return best_nearby(graph, cell, draws, kind == method::best_on_walk, score_of, random);
    }
};

struct any_crossover {
    enum class method : std::uint8_t { two_point, one_point, uniform, blend };
    method kind = method::two_point;
    asyncopt::blend blend{};

    void check() const { blend.check(); }

    template <gene_sequence Genome>
    void operator()(Genome& x, const Genome& mate, random_stream& random) const {
        if constexpr (crossover_of<asyncopt::blend, Genome>) {
            if (kind == method::blend) return blend(x, mate, random);
        }
        if (kind == method::one_point) return one_point{}(x, mate, random);
        kind == method::uniform ? uniform{}(x, mate, random) : two_point{}(x, mate, random);
    }
};

struct any_replacement {
    enum class method : std::uint8_t { if_not_worse, if_better, always };
    method kind = method::if_not_worse;

    bool operator()(score child, score holder) const {
        if (kind == method::if_better) return if_better{}(child, holder);
        return kind == method::always ? always{}(child, holder) : if_not_worse{}(child, holder);
    }
};

template <class Domain>
using any_population =
    cellular<any_topology, any_selection, any_crossover, decltype(mutation_for<Domain>(automatic{})), any_replacement>;

/// By default there are side x side cells on a grid, and otherwise `cells`.
inline any_topology bound_topology(setting_binder& set, any_topology::shape kind, std::int64_t side,
                                   std::int64_t cells) {
    set("topology", kind, any_topology::names());
    if (!any_topology::is_grid(kind)) {
        set("cells", cells);
        return any_topology(cells, 1, kind);
    }
    std::int64_t height = side;
    set("width", side);
    set("height", height);
    return any_topology(side, height, kind);
}

/// The settings that `cellular` and `panmictic` share.
template <class Domain>
void bind_breeding(any_population<Domain>& u, setting_binder& set) {
    set("selection", u.selection.kind, {"best-on-walk", "local-tournament"});
    set(u.selection.kind == any_selection::method::best_on_walk ? "steps" : "size", u.selection.draws);
    if constexpr (std::same_as<Domain, bits>) {
        set("crossover", u.crossover.kind, {"two-point", "one-point", "uniform"});
    } else {
        u.crossover.kind = any_crossover::method::blend;
        set("crossover", u.crossover.kind, {"two-point", "one-point", "uniform", "blend"});
        if (u.crossover.kind == any_crossover::method::blend) set("reach", u.crossover.blend.reach);
        set("step", u.mutation.step);
    }
    set("mutation_rate", u.mutation.rate);
    set("replacement", u.replacement.kind, {"if-not-worse", "if-better", "always"});
    set("crossover_rate", u.crossover_rate);
    set("lazy", u.lazy);
    set("refresh", u.refresh);
}

} // namespace starling::asyncopt::detail
