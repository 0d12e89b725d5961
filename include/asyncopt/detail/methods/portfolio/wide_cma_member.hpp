#pragma once

#include <asyncopt/detail/methods/common/operators.hpp>
#include <asyncopt/detail/methods/portfolio/cma_series.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>

namespace starling::asyncopt::detail {

/// IPOP-CMA-ES: runs that span the region, each with twice the population of the last as far as the budget allows.
/// They find the bottom of a rugged funnel. It is also the one member that does not trust single values.
class wide_cma_member : public cma_series {
public:
    /// It pays off only at the end of a long run, so its base weight never halves.
    static constexpr allocation_terms terms{
        .early_weight = 0.35, .late_weight = 0.35, .success_bonus = 3, .bonus_half_life = 1000};

    explicit wide_cma_member(const portfolio_context& /*now*/) {}

    static bool runs_under_noise(const portfolio_context& /*now*/) { return true; }

    memo ask(vector& x, random_stream& random, const portfolio_context& now) {
        return sample(x, random, now, [&](bool first) { return next_run(first, random, now); });
    }

    [[nodiscard]] std::optional<vector> estimate() const {
        const cma_run* const run = runs().live();
        if (run != nullptr && run->evaluations() > 0) return run->centre();
        return std::nullopt;
    }

private:
    cma_run next_run(bool first, random_stream& random, const portfolio_context& now) const {
        const Eigen::Index d = now.domain.dimension();
        const Eigen::Index least = cma_population(d);
        const auto& last = runs().latest();
        if (first || !last) return {now.domain, now.best.x, 0.2, least, now.noisy};
        const std::int64_t generations = std::max<std::int64_t>(30, last->evaluations() / last->population());
        const std::int64_t affordable = (now.budget - now.spent) / 3 / generations;
        const auto size =
            std::min<Eigen::Index>({2 * last->population(), affordable, 256 * least, cma_run::max_entries / d});
        return {now.domain, central_sample(now.domain, 0.6, random), 0.25, std::max(least, size), now.noisy};
    }
};

} // namespace starling::asyncopt::detail
