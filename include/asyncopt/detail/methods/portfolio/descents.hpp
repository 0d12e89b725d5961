#pragma once

#include <asyncopt/detail/methods/common/dense.hpp>
#include <asyncopt/detail/methods/common/evaluated_point.hpp>
#include <asyncopt/detail/methods/common/operators.hpp>
#include <asyncopt/detail/methods/common/restarting.hpp>
#include <asyncopt/detail/methods/descent/run.hpp>
#include <asyncopt/detail/methods/portfolio/context.hpp>
#include <asyncopt/detail/methods/portfolio/hops.hpp>
#include <starling/random.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

namespace starling::asyncopt::detail {

/// Model-based descents, one after another: from the best point whenever another method has found a new one, and
/// otherwise from a hop or the best of a few scouts. Those are the best point with some or all coordinates redrawn.
class descents {
public:
    /// Empty for a scout.
    using memo = std::optional<restarting<descent_run>::memo>;

    /// A fit takes time in proportion to the cube of the dimension.
    static constexpr Eigen::Index max_dimension = 100;

    memo ask(vector& x, random_stream& random, const portfolio_context& now) {
        const descent_run* const run = runs_.live();
        if (run == nullptr || urgent_ ||
            (hops_.under_way() ? hops_.has_failed(*run, now) : run->hopeless(now.best.result))) {
            if (!restart(random, now) || runs_.live() == nullptr) {
                scout(x, random, now);
                return {};
            }
        }
        return runs_.ask(x, random);
    }

    void tell(const evaluated_point& seen, const memo& job) {
        if (job) {
            if (descent_run* const run = runs_.owner(*job)) run->tell(seen, job->job);
            return;
        }
        ++scouts_;
        if (hop_next_ && seen.result.failed()) hops_.adapt(false);
        if (seen.result < scouted_.result) scouted_ = seen;
    }

    /// Has the next descent start from the best point. If `urgent`, the present one is cut short.
    void aim_at_best(double radius, bool urgent) {
        aim_ = radius;
        urgent_ = urgent_ || urgent;
    }

    /// How many jobs of the present descent are out at once.
    [[nodiscard]] double concurrency_estimator() const {
        const descent_run* const run = runs_.live();
        return run != nullptr ? run->jobs_at_once() : 0;
    }

    /// Whether a descent from the best point is due or under way.
    [[nodiscard]] bool on_best(const portfolio_context& now) const {
        const descent_run* const run = runs_.live();
        return aim_ > 0 || (run != nullptr && run->best() == now.best.result);
    }

private:
    bool restart(random_stream& random, const portfolio_context& now) {
        const auto& last = runs_.latest();
        if (last && hops_.under_way()) {
            hops_.end(*last, now);
            if (descent_run* const run = runs_.live()) run->give_up();
        }
        if (!urgent_ && last && last->best() == now.best.result && last->needs_sequel()) aim_ = last->sequel_radius();
        if (aim_ > 0) {
            runs_.begin({now.domain, now.best, aim_});
            aim_ = 0;
            urgent_ = false;
            return true;
        }
        if (scouted_.result.failed() || (!hop_next_ && scouts_ < now.domain.dimension())) return false;
        runs_.begin(hop_next_ ? hops_.begin(scouted_, now)
                              : descent_run(now.domain, scouted_, 0.2 * std::pow(10, -random.uniform())));
        scouted_ = {};
        scouts_ = 0;
        hop_next_ = random.chance(hop_next_ ? 0.9 : 0.3);
        spread_ = random.chance(0.5) ? std::pow(20, -random.uniform()) : 1; // bounds are often far too generous
        redrawn_ = random.chance(0.65) ? random.uniform(0.1, 0.6) : 1;
        return true;
    }

    void scout(vector& x, random_stream& random, const portfolio_context& now) const {
        if (hop_next_) return hops_.leap(x, random, now);
        x = central_sample(now.domain, spread_, random);
        const Eigen::Index always = random.below(x.size());
        for (Eigen::Index i = 0; i < x.size(); ++i) {
            if (i != always && !random.chance(redrawn_)) x[i] = now.best.x[i];
        }
    }

    restarting<descent_run> runs_;
    double aim_ = 0.25; ///< the radius of a descent from the best point that is due; 0 if none is
    bool urgent_ = false;
    double redrawn_ = 1; ///< the share of a scout's coordinates that are new
    double spread_ = 1;  ///< the share of each range, around its middle, that they come from
    hops hops_;
    bool hop_next_ = false;
    evaluated_point scouted_;
    std::int64_t scouts_ = 0;
};

} // namespace starling::asyncopt::detail
