#pragma once

#include <asyncopt/detail/methods/common/dense.hpp>
#include <asyncopt/detail/methods/common/evaluated_point.hpp>
#include <asyncopt/detail/methods/common/restarting.hpp>
#include <asyncopt/detail/methods/descent/run.hpp>
#include <asyncopt/detail/methods/pareto/population.hpp>
#include <asyncopt/detail/search/scoring.hpp>
#include <asyncopt/spaces/region.hpp>
#include <starling/random.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <tuple>
#include <utility>

namespace starling::asyncopt::detail {

/// Descents to one point of a Pareto front after another, by the epsilon-constraint method: each minimises one
/// objective while the others stay below limits that lie in a gap between members, or are absent, for an end of the
/// front. They follow equalities and other narrow constraints, as evolution cannot.
class scalarized_descents {
public:
    using memo = restarting<descent_run>::memo;

    memo ask(vector& x, random_stream& random, const pareto_population& population, const region& domain,
             double allowance) {
        const descent_run* const run = runs_.live();
        const bool settled = run != nullptr && run->best().feasible() &&
                             run->evaluations() > 2 * domain.dimension() + 2 &&
                             since_gain_ > 4 + 2 * run->jobs_at_once();
        if (run == nullptr || settled) begin(random, population, domain);
        return runs_.ask(x, random, allowance);
    }

    void tell(const evaluated_point& seen, const memo& job) {
        descent_run* const run = runs_.owner(job);
        if (run == nullptr) return;
        const score before = run->best();
        run->tell(scalarized(seen), job.job);
        const bool gained = !before.feasible() || run->best().value < before.value - 1e-3;
        since_gain_ = gained || run->evaluations() <= 2 * seen.x.size() ? 0 : since_gain_ + 1;
    }

private:
    void begin(random_stream& random, const pareto_population& population, const region& domain) {
        const pareto_population::member* start = &population.pick(random);
        const Eigen::Index count = start->objectives.size();
        minimized_ = runs_.count() % std::max<Eigen::Index>(1, count);
        unit_ = population.has_front() ? population.extent() : vector(start->objectives.cwiseAbs().cwiseMax(1e-3));
        limits_.resize(0);
        const bool between = population.has_front() && runs_.count() >= count && random.chance(0.85);
        // A long chord lies far from a bent front, gap or no gap. On a curve the gaps are those between neighbours.
        const bool is_curve = count == 2;
        double widest = 1e-3;
        for (int attempt = 0; between && attempt < 30; ++attempt) {
            const pareto_population::member& a = population.pick(random);
            const pareto_population::member& b = is_curve ? population.next_to(a, minimized_) : population.pick(random);
            if (!a.result.feasible() || !b.result.feasible()) continue;
            const double share = random.uniform(0.2, 0.5) + (is_curve ? 0.15 : 0);
            const vector limits = a.objectives + share * (b.objectives - a.objectives);
            const double room = population.distance(limits);
            if (room > widest) std::tie(start, limits_, widest) = std::tuple(&a, limits, room);
        }
        const auto method = domain.dimension() <= 100 ? descent_method::trust_region : descent_method::quasi_newton;
        runs_.begin({method, domain, scalarized(*start), limits_.size() > 0 ? 0.05 : 0.2});
        since_gain_ = 0;
    }

    /// The other objectives count a little, so that its minimum is not dominated.
    [[nodiscard]] evaluated_point scalarized(const evaluated_point& seen) const {
        const std::span<const double> all = seen.result.objectives();
        if (std::ssize(all) != unit_.size() || all.empty())
            return {seen.x, seen.result.feasible() ? score{} : score{no_value, seen.result.violation}};
        observation one({0, seen.result.violation}, seen.result.constraints);
        for (Eigen::Index k = 0; const double f : all) {
            one.value += (k == minimized_ ? 1 : 1e-2) * f / unit_[k];
            if (limits_.size() > 0 && k != minimized_) {
                one.constraints.push_back((f - limits_[k]) / unit_[k] - 1e-2);
                one.violation += std::max(0.0, one.constraints.back());
            }
            ++k;
        }
        if (!std::isfinite(one.value + one.violation)) one = score{no_value, seen.result.violation};
        return {seen.x, std::move(one)};
    }

    restarting<descent_run> runs_;
    vector unit_;   ///< of each objective
    vector limits_; ///< empty for an end
    Eigen::Index minimized_ = 0;
    double since_gain_ = 0; ///< results
};

} // namespace starling::asyncopt::detail
