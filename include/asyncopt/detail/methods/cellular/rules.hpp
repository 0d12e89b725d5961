#pragma once

#include <asyncopt/dead_cells.hpp>
#include <asyncopt/detail/methods/cellular/generation.hpp>
#include <asyncopt/detail/methods/cellular/operators.hpp>
#include <asyncopt/detail/methods/cellular/policy_checks.hpp>
#include <asyncopt/detail/methods/common/shuffled.hpp>
#include <asyncopt/score.hpp>
#include <asyncopt/spaces/bits.hpp>
#include <asyncopt/spaces/region.hpp>
#include <asyncopt/topologies/topology.hpp>
#include <starling/random.hpp>
#include <starling/support/require.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// The operators of a cellular genetic algorithm, shared by the synchronous sweep and by ask and tell. For a cell c,
///   mate  = selection(topology, c)
///   child = mutation(crossover(x_c, x_mate)), with the crossover left out at the chance 1 - crossover_rate
///   x_c  <- child, if replacement(child's score, x_c's score).
/// The genome in a cell is its holder. A dead cell never has one.
template <class Domain, class Settings>
class cellular_rules {
    static_assert(explain_operators<Settings, Domain>());
    using settings_type = checked_settings<Settings, Domain>;
    using genome = typename Domain::genome_type;
    static constexpr std::string_view call = "asyncopt::cellular";

public:
    using domain_type = Domain;
    using selection_type = decltype(settings_type::selection);
    using crossover_type = decltype(crossover_for<Domain>(std::declval<settings_type>().crossover));
    using mutation_type = decltype(mutation_for<Domain>(std::declval<settings_type>().mutation));

    cellular_rules(settings_type settings, Domain domain)
        : settings_(std::move(settings)), domain_(std::move(domain)),
          crossover_(crossover_for<Domain>(settings_.crossover)), mutation_(mutation_for<Domain>(settings_.mutation)) {
        check_user_topology(call, settings_.topology);
        check_policy(settings_.selection);
        check_policy(crossover_);
        check_policy(mutation_);
        check_policy(settings_.replacement);
        support::require_between(call, "crossover_rate", settings_.crossover_rate, 0, 1);
        support::require_between(call, "refresh", settings_.refresh.value_or(0), 0, 1'000'000'000);
        support::require(!settings_.lazy || std::equality_comparable<genome>, call,
                         ": lazy needs genomes that can be compared with ==");
        mark_dead(settings_.dead);
    }

    [[nodiscard]] const settings_type& settings() const { return settings_; }
    [[nodiscard]] const Domain& domain() const { return domain_; }
    [[nodiscard]] const crossover_type& crossover() const { return crossover_; }
    [[nodiscard]] const mutation_type& mutation() const { return mutation_; }
    [[nodiscard]] int size() const { return settings_.topology.size(); }
    [[nodiscard]] int living() const { return living_; }
    [[nodiscard]] bool alive(int cell) const { return dead_.empty() || !dead_[static_cast<std::size_t>(cell)]; }

    /// Whether the holders are evaluated again in this generation, in place of children.
    [[nodiscard]] bool refreshes(std::int64_t number) const {
        const std::int64_t every = settings_.refresh.value_or(0);
        return every > 0 && number > 0 && number % (every + 1) == 0;
    }

    [[nodiscard]] bool replaces(score child, score holder) const {
        return !child.failed() && (holder.failed() || settings_.replacement(child, holder));
    }

    template <stored_score Stored>
    int choose_mate(const generation<Domain, Stored>& parents, int cell, random_stream& random) const {
        const auto score_of = [&](int any) { return parents.score_of(any); };
        const int mate = static_cast<int>(settings_.selection(settings_.topology, cell, score_of, random));
        support::require(mate >= 0 && mate < size(), call, ": the selection chose cell ", mate, "; use 0 to ",
                         size() - 1);
        return parents.score_of(mate).failed() ? cell : mate;
    }

    /// Writes a child for `cell`. If the population is lazy and the child equals a parent, gives that one's score.
    /// An empty cell gets a mutant of its mate or, if it has none, a random genome.
    template <stored_score Stored>
    std::optional<score> breed(const generation<Domain, Stored>& parents, int cell, genome& child, genome& scratch,
                               random_stream& random) const {
        const int mate = choose_mate(parents, cell, random);
        const int own = parents.score_of(cell).failed() ? mate : cell;
        if (parents.score_of(own).failed()) {
            child = domain_.sample(random);
            return std::nullopt;
        }
        parents.x.load(own, child);
        parents.x.load(mate, scratch);
        if (settings_.crossover_rate == 1 || random.chance(settings_.crossover_rate))
            crossover_(child, std::as_const(scratch), random);
        mutation_(child, domain_, random);
        if constexpr (std::same_as<Domain, region>) {
            support::require(child.size() == domain_.dimension(), call, ": an operator resized a point to ",
                             child.size());
            domain_.clamp(child);
        }
        if constexpr (std::same_as<Domain, bits>) domain_.check(child);
        if constexpr (std::equality_comparable<genome>) {
            if (!settings_.lazy) return std::nullopt;
            if (child == scratch) return parents.score_of(mate);
            parents.x.load(own, scratch);
            if (child == scratch) return parents.score_of(own);
        }
        return std::nullopt;
    }

private:
    void mark_dead(const dead_cells& dead) {
        support::require_between(call, "dead.share", dead.share, 0, 1);
        living_ = size();
        if (dead.share == 0 && dead.cells.empty()) return;
        random_stream random(dead.seed);
        std::vector<int> cells = shuffled(size(), random);
        cells.resize(static_cast<std::size_t>(std::lround(dead.share * size())));
        cells.insert(cells.end(), dead.cells.begin(), dead.cells.end());
        dead_.resize(static_cast<std::size_t>(size()));
        for (const int cell : cells) {
            support::require_between(call, "dead.cells", cell, 0, size() - 1);
            living_ -= alive(cell) ? 1 : 0;
            dead_[static_cast<std::size_t>(cell)] = true;
        }
        support::require(living_ > 0, call, ": all ", size(), " cells are dead; leave at least one alive");
    }

    settings_type settings_;
    Domain domain_;
    crossover_type crossover_;
    mutation_type mutation_;
    std::vector<bool> dead_; ///< empty if none is
    int living_ = 0;
};

} // namespace starling::asyncopt::detail
