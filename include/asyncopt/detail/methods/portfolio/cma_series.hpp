#pragma once

#include <asyncopt/detail/methods/cma/run.hpp>
#include <asyncopt/detail/methods/common/restarting.hpp>
#include <asyncopt/detail/methods/portfolio/member.hpp>

#include <concepts>
#include <utility>

namespace starling::asyncopt::detail {

/// The base of the members that are runs of CMA-ES, each given up as soon as it has settled above the best point.
class cma_series : public member_defaults {
public:
    using memo = restarting<cma_run>::memo;

    [[nodiscard]] double results_per_success(const portfolio_context& /*now*/) const {
        const auto& run = runs_.latest();
        return 5 * static_cast<double>(run ? run->population() : 1);
    }

    void tell(const evaluated_point& seen, const memo& job, const portfolio_context& /*now*/) {
        if (cma_run* const run = runs_.owner(job)) run->tell(seen.result, job.job);
    }

    [[nodiscard]] bool would_use(const vector& /*x*/, score result, const memo& job) const {
        const cma_run* const run = runs_.owner(job);
        return run != nullptr && run->would_use(result);
    }

    /// After a new best, a first run that has hardly begun starts again from there.
    void adopt(const evaluated_point& seen, const portfolio_context& now) {
        const cma_run* const run = runs_.live();
        if (seen.result < now.best.result && run != nullptr && first_ && run->evaluations() < 2 * run->population())
            recentre_ = true;
    }

protected:
    /// `next_run(first)` starts a run when one is due. The first begins at the best point.
    template <std::invocable<bool> NextRun>
    memo sample(vector& x, random_stream& random, const portfolio_context& now, const NextRun& next_run) {
        const cma_run* const run = runs_.live();
        if (run == nullptr || recentre_ || (!now.noisy && run->cannot_reach(now.best.result))) {
            first_ = std::exchange(recentre_, false) || runs_.count() == 0;
            runs_.begin(next_run(first_));
        }
        return runs_.ask(x, random, now.allowance());
    }

    [[nodiscard]] const restarting<cma_run>& runs() const { return runs_; }

private:
    restarting<cma_run> runs_;
    bool first_ = true;
    bool recentre_ = false;
};

} // namespace starling::asyncopt::detail
