#pragma once

#include <asyncopt/detail/methods/portfolio/member.hpp>
#include <asyncopt/detail/methods/shade/state.hpp>

namespace starling::asyncopt::detail {

/// L-SHADE, whose population shrinks with the evaluations of all members.
class shade_member : public member_defaults {
public:
    using memo = shade_state::memo;

    /// It pays off only at the end of a long run, so its base weight never halves.
    static constexpr allocation_terms terms{
        .early_weight = 0.07, .late_weight = 0.35, .success_bonus = 2, .bonus_half_life = 1000, .independent = true};

    explicit shade_member(const portfolio_context& now)
        : shade_(now.domain, shade_population(now.domain.dimension(), now.budget / 7), 4, now.budget) {}

    static double suitability(const portfolio_context& now) {
        return now.budget < 2000 * now.domain.dimension() ? 0 : 1;
    }

    [[nodiscard]] double results_per_success(const portfolio_context& /*now*/) const {
        return 3 * static_cast<double>(shade_.population());
    }

    memo ask(vector& x, random_stream& random, const portfolio_context& /*now*/) { return shade_.ask(x, random); }

    void tell(const evaluated_point& seen, const memo& job, const portfolio_context& /*now*/) {
        shade_.tell(seen.x, seen.result, job);
    }

    [[nodiscard]] bool would_use(const vector& x, score result, const memo& job) const {
        return shade_.would_use(x, result, job);
    }

    void note_other_result(bool /*progress*/, const portfolio_context& /*now*/) { shade_.advance(1); }
    void adopt(const evaluated_point& seen, const portfolio_context& /*now*/) { shade_.adopt(seen.x, seen.result); }

private:
    shade_state shade_;
};

} // namespace starling::asyncopt::detail
