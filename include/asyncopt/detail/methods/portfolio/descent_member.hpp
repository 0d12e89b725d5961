#pragma once

#include <asyncopt/detail/methods/common/dense.hpp>
#include <asyncopt/detail/methods/common/evaluated_point.hpp>
#include <asyncopt/detail/methods/common/operators.hpp>
#include <asyncopt/detail/methods/common/restarting.hpp>
#include <asyncopt/detail/methods/descent/run.hpp>
#include <asyncopt/detail/methods/portfolio/basin_hopping.hpp>
#include <asyncopt/detail/methods/portfolio/context.hpp>
#include <asyncopt/detail/methods/portfolio/member.hpp>
#include <starling/random.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

namespace starling::asyncopt::detail {

/// Multi-start trust-region descent on quadratic models. A descent starts from the best point whenever another member
/// has found a new one, and otherwise from a basin hop or the best of d trial starts. Those are the best point with
/// some or all coordinates redrawn.
class descent_member : public member_defaults {
public:
    /// Empty for a trial start.
    using memo = std::optional<restarting<descent_run>::memo>;

    static constexpr allocation_terms terms{
        .early_weight = 0.18, .late_weight = 0.36, .base_half_life = 1000, .success_bonus = 25, .bonus_half_life = 200};

    explicit descent_member(const portfolio_context& /*now*/) {}

    /// Repeated descents find less in more dimensions, and cost more.
    static double suitability(const portfolio_context& now) {
        return now.domain.dimension() > max_dimension ? 0 : 10 / static_cast<double>(now.domain.dimension());
    }

    /// One descent from the best point goes as far as the noise lets it.
    [[nodiscard]] bool runs_under_noise(const portfolio_context& now) const {
        const Eigen::Index d = now.domain.dimension();
        if (d > max_dimension || now.spent >= std::min<std::int64_t>(now.budget / 3, 30 * d)) return false;
        const descent_run* const run = runs_.live();
        return due_radius_ > 0 || (run != nullptr && run->best() == now.best.result);
    }

    [[nodiscard]] double results_per_success(const portfolio_context& now) const {
        const descent_run* const run = runs_.live();
        return 3 * static_cast<double>(now.domain.dimension()) + 5 + (run != nullptr ? run->jobs_at_once() : 0);
    }

    memo ask(vector& x, random_stream& random, const portfolio_context& now) {
        const descent_run* const run = runs_.live();
        if (run == nullptr || urgent_ ||
            (hops_.under_way() ? hops_.has_failed(*run, now) : run->cannot_reach(now.best.result))) {
            if (!restart(random, now) || runs_.live() == nullptr) {
                draw_start(x, random, now);
                return {};
            }
        }
        return runs_.ask(x, random);
    }

    void tell(const evaluated_point& seen, const memo& job, const portfolio_context& /*now*/) {
        if (job) {
            if (descent_run* const run = runs_.owner(*job)) run->tell(seen, job->job);
            return;
        }
        ++starts_tried_;
        if (hop_next_ && seen.result.failed()) hops_.adapt(false);
        if (seen.result < best_start_.result) best_start_ = seen;
    }

    /// A model uses every value.
    static bool would_use(const vector& /*x*/, score result, const memo& /*job*/) { return !result.failed(); }

    void note_other_result(bool progress, const portfolio_context& now) {
        if (progress && !now.noisy) due_radius_ = 0.01;
    }

    /// A point that is better than all so far is descended from at once.
    void adopt(const evaluated_point& seen, const portfolio_context& now) {
        if (seen.result >= now.best.result) return;
        due_radius_ = 0.1;
        urgent_ = true;
    }

private:
    /// A fit takes time in proportion to the cube of the dimension.
    static constexpr Eigen::Index max_dimension = 100;

    bool restart(random_stream& random, const portfolio_context& now) {
        const auto& last = runs_.latest();
        if (last && hops_.under_way()) {
            hops_.end(*last, now);
            if (descent_run* const run = runs_.live()) run->give_up();
        }
        if (!urgent_ && last && last->best() == now.best.result && last->needs_restart())
            due_radius_ = last->restart_radius();
        if (due_radius_ > 0) {
            runs_.begin({now.domain, now.best, due_radius_});
            due_radius_ = 0;
            urgent_ = false;
            return true;
        }
        if (best_start_.result.failed() || (!hop_next_ && starts_tried_ < now.domain.dimension())) return false;
        runs_.begin(hop_next_ ? hops_.begin(best_start_, now)
                              : descent_run(now.domain, best_start_, 0.2 * std::pow(10, -random.uniform())));
        best_start_ = {};
        starts_tried_ = 0;
        hop_next_ = random.chance(hop_next_ ? 0.9 : 0.3);
        spread_ = random.chance(0.5) ? std::pow(20, -random.uniform()) : 1; // bounds are often far too generous
        redrawn_ = random.chance(0.65) ? random.uniform(0.1, 0.6) : 1;
        return true;
    }

    void draw_start(vector& x, random_stream& random, const portfolio_context& now) const {
        if (hop_next_) return hops_.perturb(x, random, now);
        x = central_sample(now.domain, spread_, random);
        const Eigen::Index always = random.below(x.size());
        for (Eigen::Index i = 0; i < x.size(); ++i) {
            if (i != always && !random.chance(redrawn_)) x[i] = now.best.x[i];
        }
    }

    restarting<descent_run> runs_;
    double due_radius_ = 0.25; ///< the radius of a descent from the best point that is due; 0 if none is
    bool urgent_ = false;      ///< the present descent is cut short for it
    double redrawn_ = 1;       ///< the share of a trial start's coordinates that are new
    double spread_ = 1;        ///< the share of each range, around its middle, that they come from
    basin_hopping hops_;
    bool hop_next_ = false;
    evaluated_point best_start_;
    std::int64_t starts_tried_ = 0;
};

} // namespace starling::asyncopt::detail
