#pragma once

#include <asyncopt/detail/methods/common/dense.hpp>
#include <asyncopt/detail/methods/common/evaluated_point.hpp>
#include <asyncopt/detail/methods/common/operators.hpp>
#include <asyncopt/detail/methods/portfolio/axis_scan.hpp>
#include <asyncopt/detail/methods/portfolio/cma_series.hpp>
#include <asyncopt/detail/methods/portfolio/context.hpp>
#include <asyncopt/detail/methods/portfolio/descents.hpp>
#include <asyncopt/detail/methods/portfolio/method_allocator.hpp>
#include <asyncopt/detail/methods/shade/state.hpp>
#include <asyncopt/score.hpp>
#include <asyncopt/spaces/region.hpp>
#include <asyncopt/updaters/updater.hpp>
#include <starling/random.hpp>
#include <starling/support/require.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <variant>

namespace starling::asyncopt {

/// The default updater. Model-based descent, two series of CMA-ES runs, L-SHADE and a scan along the axes run side by
/// side, and whichever is lowering the best value gets most of the jobs.
struct portfolio {
    std::int64_t budget = 0; ///< the evaluations to plan for; 0: the run's, or 1,000 per dimension if it has none

    [[nodiscard]] auto start(const region& domain, const run_plan& plan) const;
};

namespace detail {

class portfolio_state {
public:
    struct memo {
        std::optional<method> by{}; ///< empty for the samples drawn until one succeeds
        std::variant<descents::memo, cma_series::memo, shade_state::memo, axis_scan::memo> job{};
    };

    explicit portfolio_state(portfolio_context start)
        : now_(std::move(start)),
          shade_(now_.domain, shade_population(now_.domain.dimension(), now_.budget / 7), 4, now_.budget),
          scan_(now_.domain.dimension()) {}

    memo ask(vector& x, random_stream& random) {
        if (now_.best.result.failed()) {
            // Near the centre, a first point is on average nearest to the optimum.
            x = central_sample(now_.domain, std::min(1.0, 0.2 * std::sqrt(++openings_)), random);
            return {};
        }
        switch (const method by = now_.noisy ? under_noise() : allocator_.deal(now_)) {
        case method::descent: return {by, descents_.ask(x, random, now_)};
        case method::wide_cma: return {by, wide_.ask(x, random, now_)};
        case method::narrow_cma: return {by, narrow_.ask(x, random, now_)};
        case method::shade: return {by, shade_.ask(x, random)};
        default: return {by, scan_.ask(x, random, now_)};
        }
    }

    void tell(const vector& x, score result, const memo& job, std::span<const double> constraints = {}) {
        const evaluated_point seen{x, result, {constraints.begin(), constraints.end()}};
        if (++now_.spent > now_.budget) now_.budget *= 2;
        if (job.by != method::shade) shade_.pass(1);
        if (job.by) {
            const double patience = pass_on(*job.by, seen, job);
            const bool progress = result < now_.best.result && !indistinguishable(result, now_.best.result, 1e-11);
            allocator_.record(*job.by, progress, patience);
            if (progress && job.by != method::descent && !now_.noisy) descents_.aim_at_best(0.01, false);
        }
        keep_if_best(seen);
    }

    [[nodiscard]] bool would_use(const vector& x, score result, const memo& job) const {
        if (result < now_.best.result) return true;
        if (const auto* const trial = std::get_if<shade_state::memo>(&job.job))
            return shade_.would_use(x, result, *trial);
        if (const auto* const move = std::get_if<axis_scan::memo>(&job.job)) return result < move->from;
        if (const auto* const sample = std::get_if<cma_series::memo>(&job.job)) {
            const cma_run* const run = (job.by == method::wide_cma ? wide_ : narrow_).runs().owner(*sample);
            return run != nullptr && run->would_use(result);
        }
        return job.by == method::descent && !result.failed(); // a model uses every value
    }

    /// A point that is better than all so far is descended from at once, and recentres a first run that has just begun.
    void adopt(const vector& x, score result, std::span<const double> constraints = {}) {
        const evaluated_point seen{x, result, {constraints.begin(), constraints.end()}};
        shade_.adopt(x, result);
        if (!keep_if_best(seen)) return;
        descents_.aim_at_best(0.1, true);
        for (cma_series* const series : {&wide_, &narrow_}) series->reopen();
    }

    [[nodiscard]] std::optional<vector> estimate() const {
        const cma_run* const run = wide_.runs().live();
        if (run != nullptr && run->evaluations() > 0) return run->centre();
        return std::nullopt;
    }

private:
    /// One descent goes as far as the noise lets it. After that only CMA-ES runs, since the others trust single values.
    [[nodiscard]] method under_noise() const {
        const bool early = now_.spent < std::min<std::int64_t>(now_.budget / 3, 30 * now_.domain.dimension());
        const bool descends = early && now_.domain.dimension() <= descents::max_dimension && descents_.on_best(now_);
        return descends ? method::descent : method::wide_cma;
    }

    /// Tells the method, and gives the number of results that it usually needs for a success.
    double pass_on(method by, const evaluated_point& seen, const memo& job) {
        const auto& [x, result, constraints] = seen;
        const auto d = static_cast<double>(x.size());
        switch (by) {
        case method::descent:
            descents_.tell(seen, std::get<descents::memo>(job.job));
            return 3 * d + 5 + descents_.concurrency_estimator();
        case method::shade:
            shade_.tell(x, result, std::get<shade_state::memo>(job.job));
            return 3 * static_cast<double>(shade_.population());
        case method::scan: scan_.tell(x, result, std::get<axis_scan::memo>(job.job), now_); return 10 * d;
        default:
            cma_series& series = by == method::wide_cma ? wide_ : narrow_;
            series.tell(result, std::get<cma_series::memo>(job.job));
            return 5 * static_cast<double>(series.population());
        }
    }

    bool keep_if_best(const evaluated_point& seen) {
        if (seen.result >= now_.best.result) return false;
        now_.best = seen;
        return true;
    }

    portfolio_context now_;
    method_allocator allocator_;
    descents descents_;
    cma_series wide_{cma_series::kind::wide};
    cma_series narrow_{cma_series::kind::narrow};
    shade_state shade_;
    axis_scan scan_;
    double openings_ = 0;
};

} // namespace detail

inline auto portfolio::start(const region& domain, const run_plan& plan) const {
    support::require_at_least("asyncopt::portfolio", "budget", budget, 0);
    return detail::portfolio_state(
        {domain, detail::planned_budget(budget, plan, 1000 * domain.dimension()), plan.noisy});
}

} // namespace starling::asyncopt
