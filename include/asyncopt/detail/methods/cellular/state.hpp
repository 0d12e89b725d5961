#pragma once

#include <asyncopt/detail/methods/cellular/generation.hpp>
#include <asyncopt/detail/methods/cellular/rules.hpp>
#include <asyncopt/score.hpp>
#include <asyncopt/site.hpp>
#include <starling/random.hpp>

#include <cstdint>
#include <optional>
#include <utility>

namespace starling::asyncopt::detail {

/// A cellular population behind ask and tell.
///
/// Cells are served in turn. Parents come from a copy that is taken as each round begins, so that a good genome
/// spreads as slowly as in a sweep. A result competes with whoever holds its cell when it arrives.
template <class Domain, class Settings>
class cellular_state {
    using genome = typename Domain::genome_type;

public:
    struct memo {
        asyncopt::site site{};
        std::optional<score> renews{}; ///< the holder's score, if the job evaluates the holder again
    };

    cellular_state(Settings settings, const Domain& domain)
        : rules_(std::move(settings), domain), holders_(domain, rules_.size()), parents_(holders_) {}

    memo ask(genome& x, random_stream& random) {
        for (int skipped = 0;; ++skipped) {
            const asyncopt::site here = take_turn();
            if (const score held = holders_.score_of(here.cell); rules_.refreshes(here.generation) && !held.failed()) {
                holders_.x.load(here.cell, x);
                return {here, held};
            }
            const std::optional<score> known = rules_.breed(parents_, here.cell, x, scratch_, random);
            if (!known || skipped == 100) return {here};
            tell(x, *known, {here});
        }
    }

    [[nodiscard]] bool would_use(const genome& /*x*/, score result, const memo& job) const {
        const score held = holders_.score_of(job.site.cell);
        return job.renews ? held == *job.renews : rules_.admits(result, held);
    }

    void tell(const genome& x, score result, const memo& job) {
        if (would_use(x, result, job)) holders_.put(job.site.cell, x, result);
    }

    /// Newcomers try one cell after another, and take it if they are better.
    void adopt(const genome& x, score result) {
        do {
            host_ = (host_ + 1) % rules_.size();
        } while (!rules_.alive(host_));
        if (holders_.score_of(host_) <= result) return;
        holders_.put(host_, x, result);
        parents_.put(host_, x, result);
    }

    [[nodiscard]] std::int64_t population() const { return rules_.size(); }
    [[nodiscard]] static asyncopt::site site(const memo& job) { return job.site; }

    [[nodiscard]] score member(int cell, genome& x) const {
        holders_.x.load(cell, x);
        return holders_.score_of(cell);
    }

private:
    asyncopt::site take_turn() {
        do {
            if (++turn_.cell < rules_.size()) continue;
            turn_ = {0, turn_.generation + 1};
            parents_ = holders_;
        } while (!rules_.alive(turn_.cell));
        return turn_;
    }

    cellular_rules<Domain, Settings> rules_;
    generation<Domain, score> holders_;
    generation<Domain, score> parents_;
    genome scratch_{};
    asyncopt::site turn_{.cell = -1};
    int host_ = -1;
};

} // namespace starling::asyncopt::detail
