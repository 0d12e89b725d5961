#pragma once

#include <asyncopt/detail/methods/cma/rates.hpp>
#include <asyncopt/detail/methods/cma/run.hpp>
#include <asyncopt/detail/methods/common/dense.hpp>
#include <asyncopt/detail/methods/common/operators.hpp>
#include <asyncopt/detail/methods/common/restarting.hpp>
#include <asyncopt/detail/methods/portfolio/context.hpp>
#include <asyncopt/score.hpp>
#include <starling/random.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

namespace starling::asyncopt::detail {

/// Runs of CMA-ES, each given up as soon as it has settled above the best point.
///
/// Wide runs span the region with ever larger populations, as far as the budget allows, and find the bottom of a rugged
/// funnel. Narrow runs have small populations and steps, start at the best point or anywhere, and find other funnels.
class cma_series {
public:
    using memo = restarting<cma_run>::memo;
    enum class kind : std::uint8_t { wide, narrow };

    explicit cma_series(kind spread) : spread_(spread) {}

    memo ask(vector& x, random_stream& random, const portfolio_context& now) {
        const cma_run* const run = runs_.live();
        if (run == nullptr || reopen_ || (!now.noisy && run->hopeless(now.best.result))) {
            opening_ = std::exchange(reopen_, false) || runs_.count() == 0;
            runs_.begin(spread_ == kind::wide ? wide_run(random, now) : narrow_run(random, now));
        }
        return runs_.ask(x, random);
    }

    void tell(score result, const memo& job) {
        if (cma_run* const run = runs_.owner(job)) run->tell(result, job.job);
    }

    /// Has a first run that has hardly begun start again, from the best point as it then is.
    void reopen() {
        const cma_run* const run = runs_.live();
        if (run != nullptr && opening_ && run->evaluations() < 2 * run->population()) reopen_ = true;
    }

    [[nodiscard]] const restarting<cma_run>& runs() const { return runs_; }

    [[nodiscard]] Eigen::Index population() const {
        const auto& run = runs_.latest();
        return run ? run->population() : 1;
    }

private:
    cma_run wide_run(random_stream& random, const portfolio_context& now) const {
        const Eigen::Index d = now.domain.dimension();
        const Eigen::Index least = cma_population(d);
        const auto& last = runs_.latest();
        if (opening_ || !last) return {now.domain, now.best.x, 0.2, least, now.noisy};
        const std::int64_t generations = std::max<std::int64_t>(30, last->evaluations() / last->population());
        const std::int64_t affordable = (now.budget - now.spent) / 3 / generations;
        const auto size =
            std::min<Eigen::Index>({2 * last->population(), affordable, 256 * least, cma_run::max_entries / d});
        return {now.domain, central_sample(now.domain, 0.6, random), 0.25, std::max(least, size), now.noisy};
    }

    cma_run narrow_run(random_stream& random, const portfolio_context& now) const {
        const vector centre = opening_ || random.chance(0.5) ? now.best.x : now.domain.sample(random);
        const double sigma = opening_ ? 0.04 : 0.2 * std::pow(10, -1.6 * random.uniform());
        const double growth = opening_ ? 1 : std::pow(4, std::pow(random.uniform(), 2));
        const Eigen::Index size = std::lround(growth * static_cast<double>(cma_population(now.domain.dimension())));
        return {now.domain, centre, sigma, size, now.noisy};
    }

    restarting<cma_run> runs_;
    kind spread_;
    bool opening_ = true; ///< the latest run is the first, which starts at the best point
    bool reopen_ = false;
};

} // namespace starling::asyncopt::detail
