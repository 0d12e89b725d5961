#pragma once

#include <asyncopt/detail/methods/common/dense.hpp>
#include <asyncopt/detail/methods/common/evaluated_point.hpp>
#include <asyncopt/detail/methods/common/operators.hpp>
#include <asyncopt/detail/methods/descent/run.hpp>
#include <asyncopt/detail/methods/portfolio/basin_hopping.hpp>
#include <asyncopt/detail/methods/portfolio/context.hpp>
#include <asyncopt/spaces/region.hpp>
#include <starling/random.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>

namespace starling::asyncopt::detail {

/// Chooses where the next descent starts: at a basin hop, at the best of 3 d trial points, or in a discrete space at a
/// *neighbour* of the best point, which differs by a step or an option and from which only the real parameters move.
///
/// Early in a run, those are mostly uniform. As that keeps failing, more of the descents are hops, keep some of the
/// best point's coordinates, or start near the middle, since bounds are often far too generous. They also start there
/// if the best point shows that the bounds are.
class trial_starts {
public:
    explicit trial_starts(region domain) : domain_(std::move(domain)) {}

    void draw(vector& x, random_stream& random, const portfolio_context& now) {
        if (!planned_) plan(random, now);
        if (neighbor_) return move_discretely(x = now.best.x, random, now.domain);
        if (hop_) return hops_.perturb(x, random, now);
        x = central_sample(domain_, spread_, random);
        const Eigen::Index always = random.below(x.size());
        for (Eigen::Index i = 0; i < x.size(); ++i) {
            if (i != always && !random.chance(redrawn_)) x[i] = now.best.x[i];
        }
    }

    void tell(const evaluated_point& seen) {
        ++tried_;
        if (hop_ && seen.result.failed()) hops_.adapt(false);
        if (seen.result < best_.result) best_ = seen;
    }

    /// A descent, once enough points have been tried.
    std::optional<descent_run> begin(descent_method method, random_stream& random, const portfolio_context& now) {
        if (!planned_ || best_.result.failed() || (!hop_ && !neighbor_ && tried_ < 3 * now.domain.dimension()))
            return std::nullopt;
        const evaluated_point start = std::exchange(best_, {});
        planned_ = false;
        if (hop_) return hops_.begin(method, start, now);
        if (neighbor_) domain_.step = (domain_.step.array() > 0).select(domain_.width(), 0); // too wide to be moved
        return descent_run(method, domain_, start, neighbor_ ? 0.03 : 0.2 * std::pow(10, -random.uniform()));
    }

    [[nodiscard]] const basin_hopping& hops() const { return hops_; }
    [[nodiscard]] basin_hopping& hops() { return hops_; }

private:
    void plan(random_stream& random, const portfolio_context& now) {
        const double early = fading(static_cast<double>(now.spent), 1500 * now.dimension());
        const double biased = std::lerp(1.0, 0.15, early);
        neighbor_ = now.domain.step.any() && random.chance(0.7);
        hop_ = !neighbor_ && random.chance(hop_ ? std::lerp(0.9, 0.6, early) : 0.3 * biased);
        domain_ = now.restart_domain(random);
        const double least = random.chance(0.5 * biased) ? 0.05 : std::clamp(2 * eccentricity(now.best.x), 0.02, 1.0);
        spread_ = std::pow(least, random.uniform());
        redrawn_ = random.chance(0.65 * std::max(biased, 1 - least)) ? random.uniform(0.1, 0.6) : 1;
        best_ = {};
        tried_ = 0;
        planned_ = true;
    }

    static void move_discretely(vector& x, random_stream& random, const region& domain) {
        for (bool more = true; more;) {
            const Eigen::Index i = random.below(x.size());
            if (domain.step[i] == 0) continue;
            x[i] = domain.is_choice(i) ? other_option(domain, i, x[i], random)
                                       : x[i] + (random.chance(0.5) ? 1 : -1) * domain.step[i];
            more = random.chance(0.4);
        }
        domain.clamp(x);
    }

    /// The median distance of its coordinates from the middle, in half widths.
    [[nodiscard]] double eccentricity(const vector& x) const {
        vector distances = (2 * x - domain_.low() - domain_.high()).cwiseQuotient(domain_.width()).cwiseAbs();
        std::ranges::sort(distances);
        return distances[x.size() / 2];
    }

    region domain_;
    basin_hopping hops_;
    evaluated_point best_;
    double redrawn_ = 1; ///< the share of a trial's coordinates that are new
    double spread_ = 1;  ///< the share of each range, around its middle, that they come from
    std::int64_t tried_ = 0;
    bool hop_ = false;
    bool neighbor_ = false;
    bool planned_ = false;
};

} // namespace starling::asyncopt::detail
