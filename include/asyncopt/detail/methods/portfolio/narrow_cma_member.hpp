#pragma once

#include <asyncopt/detail/methods/portfolio/cma_series.hpp>

#include <cmath>

namespace starling::asyncopt::detail {

/// The small runs of BIPOP-CMA-ES, which find other funnels. With u and v uniform on [0, 1), each has a step of
/// 0.2 x 10^(-1.6 u) and 4^(v²) times the default population, and starts at the best point or anywhere.
class narrow_cma_member : public cma_series {
public:
    static constexpr allocation_terms terms{
        .early_weight = 0.04, .late_weight = 0.04, .base_half_life = 1000, .success_bonus = 3, .bonus_half_life = 1000};

    explicit narrow_cma_member(const portfolio_context& /*now*/) {}

    memo ask(vector& x, random_stream& random, const portfolio_context& now) {
        return sample(x, random, now, [&](bool first) { return next_run(first, random, now); });
    }

private:
    static cma_run next_run(bool first, random_stream& random, const portfolio_context& now) {
        const vector centre = first || random.chance(0.5) ? now.best.x : now.domain.sample(random);
        const double sigma = first ? 0.04 : 0.2 * std::pow(10, -1.6 * random.uniform());
        const double growth = first ? 1 : std::pow(4, std::pow(random.uniform(), 2));
        const Eigen::Index size = std::lround(growth * static_cast<double>(cma_population(now.domain.dimension())));
        return {now.domain, centre, sigma, size, now.noisy};
    }
};

} // namespace starling::asyncopt::detail
