#pragma once

#include <asyncopt/detail/methods/islands/island_updaters.hpp>
#include <asyncopt/observation.hpp>
#include <asyncopt/score.hpp>
#include <asyncopt/site.hpp>
#include <asyncopt/topologies/topology.hpp>
#include <asyncopt/updaters/updater.hpp>
#include <starling/random.hpp>
#include <starling/support/require.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// The state of `islands`. Islands are served in turn, and each migrates by its own count of results.
template <class Domain, class Settings>
class island_state {
    using genome = typename Domain::genome_type;
    using updaters = island_updaters<Domain, decltype(Settings::updater)>;
    using inner = typename updaters::adapter;
    static constexpr std::string_view call = "asyncopt::islands";

public:
    struct memo {
        asyncopt::site site{};
        double chance = 0;
        typename inner::memo own{};
    };

    island_state(Settings settings, const Domain& domain, run_plan plan) : settings_(std::move(settings)) {
        const int count = settings_.topology.size();
        support::require_between(call, "topology.size()", count, 1, 100'000);
        check_user_topology(call, settings_.topology);
        plan.budget = (plan.budget + count - 1) / count;
        share_ = plan.budget;

        support::require(std::cmp_less_equal(updaters::kinds, count), call, ": there are ", updaters::kinds,
                         " updaters for ", count, " islands; add islands");
        islands_.reserve(static_cast<std::size_t>(count));
        while (std::ssize(islands_) < count) {
            islands_.push_back({updaters::start(settings_.updater, islands_.size(), domain, plan)});
            schedule(islands_.back());
            population_ += population_of(islands_.back());
            retracts_ = retracts_ && islands_.back().state.retracts();
        }
    }

    [[nodiscard]] bool ready() const { return std::ranges::any_of(islands_, is_ready); }
    [[nodiscard]] std::int64_t population() const { return population_; }
    [[nodiscard]] static asyncopt::site site(const memo& job) { return job.site; }

    memo ask(genome& x, random_stream& random) {
        do {
            turn_ = (turn_ + 1) % settings_.topology.size();
        } while (!is_ready(at(turn_)));
        return {{turn_, at(turn_).migrations}, random.uniform(), at(turn_).state.ask(x, random)};
    }

    [[nodiscard]] bool would_use(const genome& x, score result, const memo& job) const {
        return at(job.site.cell).state.would_use(x, result, job.own);
    }

    void tell(const genome& x, const observation& result, const memo& job) {
        island& source = at(job.site.cell);
        if (!result.failed() && would_use(x, result, job))
            nominate(source, settings_.choice(result.rank(), job.chance), x, result);
        source.state.tell(x, result, job.own);
        if (result < record_) std::tie(record_, leader_) = std::pair(result.rank(), job.site.cell);
        if (--source.due == 0) migrate(job.site.cell);
    }

    void forget(const memo& job) { at(job.site.cell).state.forget(job.own); }

    /// Adopted points go to one island after another.
    void adopt(const genome& x, const observation& result) {
        last_adopter_ = (last_adopter_ + 1) % settings_.topology.size();
        give(last_adopter_, {x, result});
    }

    [[nodiscard]] bool retracts() const { return retracts_; }

    /// Every island that has had the result undoes it, and it migrates no further.
    void retract(const genome& x, const observation& result, const memo* job) {
        if (job != nullptr) {
            island& source = at(job->site.cell);
            source.state.retract(x, result, &job->own);
            std::erase_if(source.leaving, [&](const auto& entry) { return entry.second.is(x, result); });
        }
        for (auto [next, end] = adoptions_.equal_range(result.rank()); next != end;) {
            const auto& [adopter, sent] = next->second;
            if (!sent.is(x, result)) {
                ++next;
                continue;
            }
            at(adopter).state.retract(x, result, nullptr);
            next = adoptions_.erase(next);
        }
        if (result == record_) record_ = {};
    }

    [[nodiscard]] std::optional<genome> estimate() const { return at(leader_).state.estimate(); }

    /// Members are numbered island after island.
    [[nodiscard]] score member(std::int64_t index, genome& x) const {
        for (const island& one : islands_) {
            if (index < population_of(one)) return one.state.member(static_cast<int>(index), x);
            index -= population_of(one);
        }
        return {};
    }

private:
    struct migrant {
        genome x;
        observation result;

        /// Genomes that cannot be compared are known by their score.
        [[nodiscard]] bool is([[maybe_unused]] const genome& other, score judged) const {
            if constexpr (std::equality_comparable<genome>) return result == judged && x == other;
            return result == judged;
        }
    };

    struct island {
        inner state;
        std::multimap<score, migrant> leaving{}; ///< by priority
        std::int64_t migrations = 0;
        std::int64_t due = 0; ///< results until the next
        std::int64_t migrants = 0;
    };

    island& at(int number) { return islands_[static_cast<std::size_t>(number)]; }
    [[nodiscard]] const island& at(int number) const { return islands_[static_cast<std::size_t>(number)]; }

    static bool is_ready(const island& one) { return one.state.ready(); }

    static std::int64_t population_of(const island& one) { return one.state.population(); }

    template <class Schedule>
    static std::int64_t planned(std::string_view name, const Schedule& policy, const island& one) {
        std::int64_t number = 0;
        if constexpr (std::integral<Schedule>) {
            number = static_cast<std::int64_t>(policy);
        } else {
            number = static_cast<std::int64_t>(policy(one.migrations));
        }
        support::require_at_least(call, name, number, 0);
        return number;
    }

    void schedule(island& one) const {
        one.migrants = planned("migrants", settings_.migrants, one);
        one.due = planned("interval", settings_.interval, one);
        if (one.due > 0) return;
        one.due = std::max<std::int64_t>(500, 10 * population_of(one));
        if (share_ > 0) one.due = std::min(one.due, 1 + share_ / 10);
    }

    static void nominate(island& source, score priority, const genome& x, const observation& result) {
        if (std::ssize(source.leaving) == source.migrants) {
            if (source.migrants == 0 || source.leaving.rbegin()->first <= priority) return;
            source.leaving.erase(std::prev(source.leaving.end()));
        }
        source.leaving.emplace(priority, migrant{x, result});
    }

    void give(int adopter, const migrant& sent) {
        at(adopter).state.adopt(sent.x, sent.result);
        if (retracts_) adoptions_.emplace(sent.result.rank(), std::pair(adopter, sent));
    }

    void migrate(int from) {
        island& source = at(from);
        std::set<int> visited{from};
        for (int k = 0; k < settings_.topology.degree(from); ++k) {
            const int to = settings_.topology.neighbor(from, k);
            if (!visited.insert(to).second) continue;
            for (const auto& [priority, sent] : source.leaving) give(to, sent);
        }
        source.leaving.clear();
        ++source.migrations;
        schedule(source);
    }

    Settings settings_;
    std::vector<island> islands_;
    std::int64_t population_ = 0;
    std::int64_t share_ = 0; ///< each island's, of the budget
    score record_;
    int leader_ = 0;
    int turn_ = -1;
    int last_adopter_ = -1;
    bool retracts_ = true;                                    ///< every island's updater does
    std::multimap<score, std::pair<int, migrant>> adoptions_; ///< kept only then: which island has adopted what
};

} // namespace starling::asyncopt::detail
