#pragma once

#include <asyncopt/detail/methods/common/operators.hpp>
#include <asyncopt/detail/methods/portfolio/cma_series.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>

namespace starling::asyncopt::detail {

/// IPOP-CMA-ES: runs that span the region, each with a larger population than the last as far as the budget allows.
/// They find the bottom of a rugged funnel. It is also the one member that does not trust single values.
class wide_cma_member : public cma_series {
public:
    /// It pays off only at the end of a long run, so its base weight never halves.
    static constexpr allocation_terms terms{
        .early_weight = 0.7, .late_weight = 0.5, .success_bonus = 4, .bonus_half_life = 1000, .independent = true};

    explicit wide_cma_member(const portfolio_context& /*now*/) {}

    /// The first run is planned to use most of a modest budget. One that stalls on a rugged funnel calls for a larger.
    [[nodiscard]] double suitability(const portfolio_context& /*now*/) const {
        return runs().count() <= 1 || rugged_ ? 4 : 1;
    }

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
    cma_run next_run(bool first, random_stream& random, const portfolio_context& now) {
        const Eigen::Index d = now.domain.dimension();
        const Eigen::Index least = cma_population(d);
        const auto& last = runs().latest();
        if (first || !last) {
            const double generations = 52 * std::pow(now.dimension(), 0.7); // to converge
            const Eigen::Index size = now.noisy ? least : std::lround(now.remaining() / generations);
            return {now.domain, now.best.x, 0.25, std::clamp<Eigen::Index>(size, least, 4 * least), now.noisy};
        }
        rugged_ = last->finished() && last->spread() > 1e-5;
        const std::int64_t generations = std::max<std::int64_t>(30, last->evaluations() / last->population());
        const std::int64_t affordable = std::lround(0.75 * now.remaining()) / generations;
        const auto size =
            std::min<Eigen::Index>({5 * last->population() / 2, affordable, 256 * least, cma_run::max_entries / d});
        const region domain = now.restart_domain(random);
        return {domain, central_sample(domain, 0.6, random), 0.25, std::max(least, size), now.noisy};
    }

    bool rugged_ = false; ///< the last run stalled before it had converged
};

} // namespace starling::asyncopt::detail
