#pragma once

#include <asyncopt/detail/methods/portfolio/context.hpp>
#include <asyncopt/detail/methods/portfolio/member.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

namespace starling::asyncopt::detail {

/// Decides which member gets the next job: bandit credit assignment, with deficit round-robin in the place of chance.
///
/// In d dimensions, with f = `fading`, a member's weight is (base + bonus) x discount:
///
///     base  = lerp(late, early, f(all results, 300 d)) / (1 + results since its success / (base_half_life d))
///             x suitability, and x 1.5 if it found the best point
///     bonus = success_bonus x credit x f(results since its credit was last below 0.1, bonus_half_life d)
///             x suitability, if that is below 1
///
/// Its credit is 1 after it has lowered the best value, and falls by a share 1 / results_per_success with each of its
/// results that does not.
///
/// When an independent member lowers the best value, all that was done to improve the earlier best is lost. So for the
/// members that do such work, discount falls to 0.15, and recovers over about 150 d results.
template <std::size_t Members>
class method_allocator {
public:
    explicit method_allocator(const std::array<allocation_terms, Members>& terms) : terms_(terms) {
        accounts_.front().credit = 1;
    }

    std::size_t next(const std::array<double, Members>& suitability, const portfolio_context& now) {
        std::array<double, Members> weights{};
        double total = 0;
        for (std::size_t i = 0; i < Members; ++i) total += weights[i] = weight(i, suitability[i], now);
        std::size_t chosen = 0;
        for (std::size_t i = 0; i < Members; ++i) {
            accounts_[i].deficit += weights[i] / total;
            if (weights[i] > 0 && (weights[chosen] == 0 || accounts_[i].deficit > accounts_[chosen].deficit))
                chosen = i;
        }
        accounts_[chosen].deficit -= 1;
        return chosen;
    }

    void record(std::size_t member, bool progress, double results_per_success, const portfolio_context& now) {
        account& own = accounts_[member];
        own.credit = progress ? 1 : std::max(1e-9, own.credit * (1 - 1 / results_per_success));
        own.credited_for = own.credit > 0.1 ? own.credited_for + 1 : 0;
        own.since_success = progress ? 0 : own.since_success + 1;
        if (progress) finder_of_best_ = member;
        const bool by_luck = static_cast<double>(now.spent) < 10 * now.dimension() + 5 * now.jobs_at_once;
        since_overtaken_ = progress && terms_[member].independent && !by_luck ? 0 : since_overtaken_ + 1;
    }

private:
    struct account {
        double credit = 0;
        double credited_for = 0; ///< results
        double since_success = 0;
        double deficit = 0; ///< the jobs that it is owed
    };

    [[nodiscard]] double weight(std::size_t member, double suitability, const portfolio_context& now) const {
        if (suitability == 0) return 0;
        const double d = now.dimension();
        const allocation_terms& terms = terms_[member];
        const account& own = accounts_[member];
        double base = std::lerp(terms.late_weight, terms.early_weight, fading(static_cast<double>(now.spent), 300 * d));
        base /= 1 + own.since_success / (terms.base_half_life * d);
        if (member == finder_of_best_) base *= 1.5;
        const double bonus = terms.success_bonus * own.credit * fading(own.credited_for, terms.bonus_half_life * d);
        const double discount = terms.independent ? 1 : 1 - 0.85 * fading(since_overtaken_, 150 * d, 4);
        return discount * (suitability * base + std::min(suitability, 1.0) * bonus);
    }

    std::array<allocation_terms, Members> terms_;
    std::array<account, Members> accounts_{};
    std::size_t finder_of_best_ = 0;
    double since_overtaken_ = never_halved; ///< results
};

} // namespace starling::asyncopt::detail
