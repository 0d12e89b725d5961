#pragma once

#include <asyncopt/detail/methods/cma/rates.hpp>
#include <asyncopt/detail/methods/cma/run.hpp>
#include <asyncopt/detail/methods/common/population.hpp>
#include <asyncopt/detail/methods/common/restarting.hpp>
#include <asyncopt/score.hpp>
#include <asyncopt/spaces/region.hpp>
#include <asyncopt/updaters/cma_es.hpp>
#include <asyncopt/updaters/updater.hpp>
#include <starling/random.hpp>
#include <starling/support/require.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

namespace starling::asyncopt {

namespace detail {

/// IPOP-CMA-ES: runs one after another, each with a larger population.
class cma_state {
public:
    using memo = restarting<cma_run>::memo;

    cma_state(const cma_es& settings, region domain, bool noisy)
        : settings_(settings), region_(std::move(domain)), noisy_(noisy) {}

    memo ask(Eigen::VectorXd& x, random_stream& random) {
        if (runs_.live() == nullptr) runs_.begin(run_from(central_sample(region_, 0.6, random), next_population()));
        return runs_.ask(x, random);
    }

    void tell(const Eigen::VectorXd& /*x*/, score result, const memo& job) {
        if (cma_run* const run = runs_.owner(job)) run->tell(result, job.job);
    }

    [[nodiscard]] bool would_use(const Eigen::VectorXd& /*x*/, score result, const memo& job) const {
        const cma_run* const run = runs_.owner(job);
        return run != nullptr && run->would_use(result);
    }

    /// The best point adopted early in the first run becomes its centre; later ones are injected.
    void adopt(const Eigen::VectorXd& x, score result) {
        cma_run* const run = runs_.live();
        const bool early = restarts_ <= 1 && (run == nullptr || run->evaluations() < 2 * run->population());
        if (early && result < adopted_) {
            adopted_ = result;
            restarts_ = 0;
            runs_.begin(run_from(x, next_population()));
        } else if (run != nullptr && !early) {
            run->inject(x, result);
        }
    }

    [[nodiscard]] std::optional<Eigen::VectorXd> estimate() const {
        if (const cma_run* const run = runs_.live()) return run->centre();
        return std::nullopt;
    }

    [[nodiscard]] std::int64_t population() const {
        const cma_run* const run = runs_.live();
        return run != nullptr ? run->population() : settings_.population;
    }

private:
    /// It grows over nine restarts, then begins again, so that memory stays bounded.
    Eigen::Index next_population() {
        const double grown = static_cast<double>(settings_.population) * std::pow(settings_.growth, restarts_++ % 10);
        const Eigen::Index most = cma_run::max_entries / region_.dimension();
        return std::max<Eigen::Index>(settings_.population, std::lround(std::min(grown, static_cast<double>(most))));
    }

    [[nodiscard]] cma_run run_from(const Eigen::VectorXd& centre, Eigen::Index size) const {
        return {region_, centre, settings_.step, size, noisy_};
    }

    cma_es settings_;
    region region_;
    restarting<cma_run> runs_;
    score adopted_;
    std::int64_t restarts_ = 0;
    bool noisy_;
};

} // namespace detail

template <starling::detail::lazy>
detail::any_state<region> cma_es::start(const region& domain, const run_plan& plan) const {
    constexpr std::string_view call = "asyncopt::cma_es";
    cma_es settings = *this;
    if (population == 0) settings.population = detail::cma_population(domain.dimension());
    detail::checked_population(call, settings.population, 4, domain);
    support::require_between(call, "step", step, 1e-20, 1);
    support::require_between(call, "growth", growth, 1, 10);
    return detail::any_state<region>(std::in_place, detail::cma_state(settings, domain, plan.noisy));
}

} // namespace starling::asyncopt
