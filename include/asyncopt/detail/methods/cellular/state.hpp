#pragma once

#include <asyncopt/detail/methods/cellular/generation.hpp>
#include <asyncopt/detail/methods/cellular/policy_checks.hpp>
#include <asyncopt/detail/methods/cellular/rules.hpp>
#include <asyncopt/score.hpp>
#include <asyncopt/site.hpp>
#include <starling/random.hpp>

#include <cstdint>
#include <optional>
#include <utility>

namespace starling::asyncopt::detail {

/// A cellular genetic algorithm behind ask and tell, with the asynchronous update in line-sweep order.
///
/// Parents come from a copy that is taken as each generation begins, so that the takeover time is that of the
/// synchronous sweep. A result competes with whichever genome holds its cell when it arrives.
template <class Domain, class Settings>
class cellular_state {
    using genome = typename Domain::genome_type;

public:
    struct memo {
        asyncopt::site site{};
        std::optional<score> refreshed{}; ///< the holder's score, if the job evaluates the holder again
    };

    cellular_state(checked_settings<Settings, Domain> settings, const Domain& domain)
        : rules_(std::move(settings), domain), holders_(domain, rules_.size()), parents_(holders_) {}

    memo ask(genome& x, random_stream& random) {
        for (int skipped = 0;; ++skipped) {
            const asyncopt::site here = next_site();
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
        return job.refreshed ? held == *job.refreshed : rules_.replaces(result, held);
    }

    void tell(const genome& x, score result, const memo& job) {
        if (would_use(x, result, job)) holders_.put(job.site.cell, x, result);
    }

    /// Each genome from outside is offered to the next living cell, and takes it if it is better than the holder.
    void adopt(const genome& x, score result) {
        do {
            adoption_cell_ = (adoption_cell_ + 1) % rules_.size();
        } while (!rules_.alive(adoption_cell_));
        if (holders_.score_of(adoption_cell_) <= result) return;
        holders_.put(adoption_cell_, x, result);
        parents_.put(adoption_cell_, x, result);
    }

    [[nodiscard]] std::int64_t population() const { return rules_.size(); }
    [[nodiscard]] static asyncopt::site site(const memo& job) { return job.site; }

    [[nodiscard]] score member(int cell, genome& x) const {
        holders_.x.load(cell, x);
        return holders_.score_of(cell);
    }

private:
    asyncopt::site next_site() {
        do {
            if (++last_site_.cell < rules_.size()) continue;
            last_site_ = {0, last_site_.generation + 1};
            parents_ = holders_;
        } while (!rules_.alive(last_site_.cell));
        return last_site_;
    }

    cellular_rules<Domain, Settings> rules_;
    generation<Domain, score> holders_;
    generation<Domain, score> parents_;
    genome scratch_{};
    asyncopt::site last_site_{.cell = -1};
    int adoption_cell_ = -1;
};

} // namespace starling::asyncopt::detail
