#pragma once

#include <asyncopt/detail/methods/common/concurrency_estimator.hpp>
#include <asyncopt/detail/methods/common/dense.hpp>
#include <asyncopt/detail/methods/common/evaluated_point.hpp>
#include <asyncopt/detail/methods/common/operators.hpp>
#include <asyncopt/detail/methods/descent/local_model.hpp>
#include <asyncopt/score.hpp>
#include <asyncopt/spaces/region.hpp>
#include <starling/random.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <deque>
#include <limits>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// One descent by quadratic models in a trust region, without derivatives and without a barrier.
///
/// After a step along each axis, both ways, it refits as results come in and steps to the model's lowest point.
/// A step that disappoints shrinks the region if the points covered it well, and otherwise calls for a probe where
/// they did not. Asks that come before there is news get steps of other lengths and probes around them, so that many
/// workers make a line search and a better model at once. Constraints get models too, and the centre always meets them.
/// Integers that the region is too small to move stay fixed.
class descent_run {
public:
    struct memo {
        std::int64_t ticket = 0;
        double from = 0;    ///< the centre's value when asked
        double radius = 0;  ///< the region's radius when asked
        double length = 0;  ///< the distance from that centre
        double promise = 0; ///< the fall that the model expected; 0 unless this is its main step
    };

    /// Descends the value from a feasible `centre`, else the violation. `radius` is in widths of the region.
    descent_run(const region& domain, const evaluated_point& centre, double radius)
        : anchor_(centre.x), moving_(movable(domain, radius)), on_value_(centre.result.feasible()),
          model_({part(domain.lower), part(domain.upper), part(domain.step)}, part(anchor_), level(centre.result),
                 on_value_ && modellable(centre) ? centre.result.constraints : std::vector<double>{}),
          best_(centre.result), radius_(radius), finished_(moving_.empty()) {}

    memo ask(vector& x, random_stream& random) {
        memo job{.ticket = concurrency_.enter(), .from = model_.value()};
        const vector next = choose(job, random);
        job.radius = radius_;
        job.length = model_.distance(next);
        x = whole(next);
        return job;
    }

    void tell(const evaluated_point& seen, const memo& job) {
        concurrency_.leave(job.ticket);
        ++told_;
        const score result = seen.result;
        const bool constrained = model_.constraint_count() > 0;
        const bool allowed = !result.failed() && result.feasible() == on_value_;
        const bool usable =
            constrained ? modellable(seen) && seen.result.constraints.size() == model_.constraint_count() : allowed;
        const bool improves = usable && allowed && level(result) < model_.value();
        if (constrained && job.promise > 0) caution_ = std::clamp(caution_ * (allowed ? 0.5 : 3), 1e-3, 0.3);
        if (job.ticket >= opening()) judge(job, usable, improves, allowed ? job.from - level(result) : 0);
        if (usable)
            model_.add(part(seen.x), level(result), constrained ? seen.result.constraints : std::vector<double>{},
                       allowed);
        news_ += usable ? 1 : 0;
        idle_ = improves ? 0 : idle_ + 1;
        best_ = std::min(best_, result);
        recent_.push_back(model_.value());
        if (std::ssize(recent_) > window()) recent_.pop_front();
        check_resolution();
        finished_ = finished_ || needs_sequel() || idle_ > 3 * window();
    }

    void give_up() { finished_ = true; }

    [[nodiscard]] bool finished() const { return finished_; }
    [[nodiscard]] double jobs_at_once() const { return concurrency_.size(); }
    [[nodiscard]] score best() const { return best_; }
    [[nodiscard]] vector centre() const { return whole(model_.centre()); }

    /// The radius that a sequel should start with: one that leaves out the integers that this run could not move.
    [[nodiscard]] double sequel_radius() const { return outgrew_integers_ ? radius_ / 2 : radius_; }

    /// Whether it ended with more to do from the same place: it became feasible, or too small to move an integer.
    [[nodiscard]] bool needs_sequel() const { return best_.feasible() != on_value_ || outgrew_integers_; }

    /// Whether `times` its fall over the last `share` of the window would not get the descent down to `rival`.
    [[nodiscard]] bool hopeless(score rival, double times = 30, double share = 1) const {
        if (told_ < window()) return false;
        const double before = recent_.end()[-std::lround(share * static_cast<double>(recent_.size()))];
        return times * (before - recent_.back()) < gain(best_, rival);
    }

private:
    static std::vector<Eigen::Index> movable(const region& domain, double radius) {
        std::vector<Eigen::Index> indices;
        for (Eigen::Index i = 0; i < domain.dimension(); ++i) {
            if (domain.step[i] <= radius * (domain.upper[i] - domain.lower[i])) indices.push_back(i);
        }
        return indices;
    }

    static bool modellable(const evaluated_point& seen) {
        const auto usable = [](double number) { return std::abs(number) < std::numeric_limits<double>::max(); };
        return usable(seen.result.value) && seen.result.constraints.size() <= 100 &&
               std::ranges::all_of(seen.result.constraints, usable);
    }

    [[nodiscard]] vector part(const vector& x) const {
        vector moving(std::ssize(moving_));
        for (Eigen::Index k = 0; const Eigen::Index i : moving_) moving[k++] = x[i];
        return moving;
    }

    [[nodiscard]] vector whole(const vector& moving) const {
        vector x = anchor_;
        for (Eigen::Index k = 0; const Eigen::Index i : moving_) x[i] = moving[k++];
        return x;
    }

    [[nodiscard]] double level(score result) const { return on_value_ ? result.value : result.violation; }
    [[nodiscard]] std::int64_t opening() const { return 2 * model_.dimension(); }

    /// The number of results over which progress is judged.
    [[nodiscard]] std::int64_t window() const {
        return 3 * model_.dimension() + 10 + std::lround(2 * (concurrency_.size() - 1));
    }

    /// Workers queue behind a fit, so with many of them in many dimensions it waits for more news.
    [[nodiscard]] std::int64_t results_per_fit() const {
        const double cost = std::pow(std::max(1.0, static_cast<double>(model_.dimension()) / 10), 2);
        return std::max<std::int64_t>(1, std::lround(concurrency_.size() * std::min(0.5, cost / 20)));
    }

    void check_resolution() {
        const vector reach = radius_ * model_.reach();
        for (Eigen::Index i = 0; i < reach.size(); ++i) {
            outgrew_integers_ = outgrew_integers_ || reach[i] < model_.domain().step[i];
            finished_ = finished_ || !(reach[i] > 1e-15 * std::abs(model_.centre()[i])) || radius_ < 1e-20;
        }
    }

    vector choose(memo& job, random_stream& random) {
        if (job.ticket < opening()) return axis_step(job.ticket);
        if (model_.size() < model_.dimension()) return model_.beside(model_.centre(), direction(random), radius_);
        if (!fitted_ || news_ >= results_per_fit()) return main_step(job, random);
        if (random.chance(0.2)) return probe(random);
        const vector ahead = model_.lowest(radius_ * std::exp2(random.uniform(-1.5, 2)), caution_);
        const double jitter = std::max(model_.distance(ahead), radius_ / 100) * std::exp2(random.uniform(-4, -1));
        vector nearby = model_.beside(ahead, direction(random), jitter);
        return model_.breaks_constraints(nearby) && random.chance(0.5) ? ahead : nearby;
    }

    vector main_step(memo& job, random_stream& random) {
        model_.fit(radius_, std::exchange(drift_, 0));
        news_ = 0;
        fitted_ = true;
        if (std::exchange(doubt_, false)) {
            if (!model_.well_covered() && ++probes_ <= 2 * model_.dimension()) return probe(random);
            shrink(0.6);
        }
        vector next = model_.lowest(radius_, caution_);
        if (const double promise = model_.promise(next); promise > 1e-15 * std::abs(model_.value())) {
            job.promise = promise;
            return next;
        }
        if (model_.well_covered()) shrink(0.1);
        return probe(random);
    }

    /// Step number `n` of the opening. If a bound is in the way, it goes half as far the other way.
    [[nodiscard]] vector axis_step(std::int64_t n) const {
        const region& domain = model_.domain();
        const Eigen::Index i = n % domain.dimension();
        vector x = part(anchor_);
        const double move = (n == i ? radius_ : -radius_) * (domain.upper[i] - domain.lower[i]);
        const double allowed = std::clamp(move, domain.lower[i] - x[i], domain.upper[i] - x[i]);
        x[i] += allowed / move > 0.25 ? allowed : -move / 2;
        return x;
    }

    [[nodiscard]] vector direction(random_stream& random) const { return normal_vector(model_.dimension(), random); }

    /// A point at the edge of the region. Several workers would all pick the same gap, so they go at random.
    vector probe(random_stream& random) const {
        const vector way = concurrency_.size() < 2 ? model_.least_covered(direction(random)) : direction(random);
        return model_.beside(model_.centre(), way, 1.25 * radius_);
    }

    void shrink(double factor) {
        radius_ *= factor;
        probes_ = 0;
    }

    /// Adapts the radius to a result. Bad news from a larger region than today's has been acted on already.
    void judge(const memo& job, bool usable, bool improves, double fall) {
        const bool main = job.promise > 0;
        const bool current = job.radius <= radius_;
        if (!usable) {
            if (current) shrink(main ? 0.5 : 0.9);
        } else if (main && fall < 0.1 * job.promise) {
            doubt_ = doubt_ || current;
        } else if (improves) {
            const double wanted = main && fall > 0.7 * job.promise ? 3 * job.length : job.length;
            radius_ = std::min(0.5, std::max(radius_, wanted));
            if (main) drift_ = std::min(0.5, 1.5 / static_cast<double>(model_.dimension()));
        }
    }

    vector anchor_; ///< the starting point, which supplies the coordinates that do not move
    std::vector<Eigen::Index> moving_;
    bool on_value_;
    local_model model_;
    concurrency_estimator concurrency_;
    std::deque<double> recent_; ///< the centre's value after each of the last results
    score best_;
    double radius_;
    double drift_ = 0;
    double caution_ = 0.03; ///< how far steps keep from the constraints
    std::int64_t told_ = 0;
    std::int64_t news_ = 0;   ///< results since the last fit
    std::int64_t idle_ = 0;   ///< results since the last improvement
    std::int64_t probes_ = 0; ///< since the region last shrank
    bool finished_;
    bool outgrew_integers_ = false;
    bool fitted_ = false;
    bool doubt_ = false; ///< a main step has disappointed
};

} // namespace starling::asyncopt::detail
