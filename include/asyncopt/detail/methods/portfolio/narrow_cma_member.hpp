#pragma once

#include <asyncopt/detail/methods/portfolio/cma_series.hpp>

#include <cmath>

namespace starling::asyncopt::detail {

/// The small runs of BIPOP-CMA-ES. The first takes over at the best point when the opening descent has stalled or run
/// long, and gets past kinks and fine ripples. The others find other funnels: with u and v uniform on [0, 1), each has
/// a step of 0.2 x 10^(-1.6 u) and 4^(v²) times the default population, and starts at the best point or anywhere.
class narrow_cma_member : public cma_series {
public:
    static constexpr allocation_terms terms{
        .early_weight = 0.1, .late_weight = 0.1, .base_half_life = 1000, .success_bonus = 3, .bonus_half_life = 1000};

    explicit narrow_cma_member(const portfolio_context& /*now*/) {}

    [[nodiscard]] double suitability(const portfolio_context& now) const {
        const bool due = since_progress_ >= 10 * now.dimension() + 2 * now.jobs_at_once ||
                         static_cast<double>(now.spent) >= now.descent_length();
        if (runs().count() == 0 && !due) return 0;
        return runs().count() <= 1 ? 1 + 40 * fading(since_success_, 25 * now.dimension(), 6) : 1;
    }

    memo ask(vector& x, random_stream& random, const portfolio_context& now) {
        return sample(x, random, now, [&](bool first) { return next_run(first, random, now); });
    }

    void tell(const evaluated_point& seen, const memo& job, const portfolio_context& now) {
        since_success_ = clearly_better(seen.result, now.best.result) ? 0 : since_success_ + 1;
        cma_series::tell(seen, job, now);
    }

    void note_other_result(bool progress, const portfolio_context& /*now*/) {
        since_progress_ = progress ? 0 : since_progress_ + 1;
    }

private:
    static cma_run next_run(bool first, random_stream& random, const portfolio_context& now) {
        const vector centre = first || random.chance(0.5) ? now.best.x : now.domain.sample(random);
        const double sigma = first ? 0.003 : 0.2 * std::pow(10, -1.6 * random.uniform());
        const double growth = first ? 1 : std::pow(4, std::pow(random.uniform(), 2));
        const Eigen::Index size = std::lround(growth * static_cast<double>(cma_population(now.domain.dimension())));
        return {now.domain, centre, sigma, size, now.noisy};
    }

    double since_progress_ = 0; ///< of the others, in results
    double since_success_ = 0;
};

} // namespace starling::asyncopt::detail
