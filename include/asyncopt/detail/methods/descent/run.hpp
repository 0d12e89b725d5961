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

/// One descent by a derivative-free trust-region method on quadratic models, made asynchronous.
///
/// The initial design is a step along each axis, both ways. Then it refits as results come in, and takes trust-region
/// steps, to the model's minimum within the radius. The radius follows rho = actual reduction / predicted reduction:
/// - below 0.1, it shrinks to 0.6 of itself if the points are well poised, and otherwise a geometry step adds a point
///   where the model is least determined;
/// - above 0.7, it grows to 3 times the step's length, and in between to that length.
///
/// Asks that come before there are new results get steps of other lengths and points around them, so that many workers
/// make a line search and a better model at once. Constraints get models too, and the centre always meets them.
/// Integers that the trust region is too small to move stay fixed.
class descent_run {
public:
    struct memo {
        std::int64_t ask_index = 0;     ///< counts the run's asks
        double centre_value = 0;        ///< the centre's value when asked
        double radius = 0;              ///< the trust radius when asked
        double length = 0;              ///< the distance from that centre
        double predicted_reduction = 0; ///< 0 unless this is a trust-region step
    };

    /// Descends the value from a feasible `centre`, else the violation. `radius` is in widths of the region.
    descent_run(const region& domain, const evaluated_point& centre, double radius)
        : start_(centre.x), free_(free_coordinates(domain, radius)), feasible_start_(centre.result.feasible()),
          model_({free_part(domain.lower), free_part(domain.upper), free_part(domain.step)}, free_part(start_),
                 objective_of(centre.result),
                 feasible_start_ && modellable(centre) ? centre.result.constraints : std::vector<double>{}),
          best_(centre.result), radius_(radius), finished_(free_.empty()) {}

    memo ask(vector& x, random_stream& random) {
        memo job{.ask_index = concurrency_.enter(), .centre_value = model_.value()};
        const vector next = next_point(job, random);
        job.radius = radius_;
        job.length = model_.distance(next);
        x = full_point(next);
        return job;
    }

    void tell(const evaluated_point& seen, const memo& job) {
        concurrency_.leave(job.ask_index);
        ++told_;
        const score result = seen.result;
        const bool constrained = model_.constraint_count() > 0;
        const bool allowed = !result.failed() && result.feasible() == feasible_start_;
        const bool usable =
            constrained ? modellable(seen) && seen.result.constraints.size() == model_.constraint_count() : allowed;
        const bool improves = usable && allowed && objective_of(result) < model_.value();
        if (constrained && job.predicted_reduction > 0)
            constraint_margin_ = std::clamp(constraint_margin_ * (allowed ? 0.5 : 3), 1e-3, 0.3);
        if (job.ask_index >= design_size())
            update_radius(job, usable, improves, allowed ? job.centre_value - objective_of(result) : 0);
        if (usable)
            model_.add(free_part(seen.x), objective_of(result),
                       constrained ? seen.result.constraints : std::vector<double>{}, allowed);
        new_results_ += usable ? 1 : 0;
        stagnant_results_ = improves ? 0 : stagnant_results_ + 1;
        best_ = std::min(best_, result);
        recent_.push_back(model_.value());
        if (std::ssize(recent_) > window()) recent_.pop_front();
        check_resolution();
        finished_ = finished_ || needs_restart() || stagnant_results_ > 3 * window();
    }

    void give_up() { finished_ = true; }

    [[nodiscard]] bool finished() const { return finished_; }
    [[nodiscard]] double jobs_at_once() const { return concurrency_.size(); }
    [[nodiscard]] score best() const { return best_; }
    [[nodiscard]] vector centre() const { return full_point(model_.centre()); }

    /// The radius to restart with: one that leaves out the integers that this run could not move.
    [[nodiscard]] double restart_radius() const { return below_integer_step_ ? radius_ / 2 : radius_; }

    /// Whether it ended with more to do from the same place: it became feasible, or too small to move an integer.
    [[nodiscard]] bool needs_restart() const { return best_.feasible() != feasible_start_ || below_integer_step_; }

    /// Whether `times` its reduction over the last `share` of the window would not get the descent down to `target`.
    [[nodiscard]] bool cannot_reach(score target, double times = 30, double share = 1) const {
        if (told_ < window()) return false;
        const double before = recent_.end()[-std::lround(share * static_cast<double>(recent_.size()))];
        return times * (before - recent_.back()) < gain(best_, target);
    }

private:
    static std::vector<Eigen::Index> free_coordinates(const region& domain, double radius) {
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

    [[nodiscard]] vector free_part(const vector& x) const {
        vector reduced(std::ssize(free_));
        for (Eigen::Index k = 0; const Eigen::Index i : free_) reduced[k++] = x[i];
        return reduced;
    }

    [[nodiscard]] vector full_point(const vector& reduced) const {
        vector x = start_;
        for (Eigen::Index k = 0; const Eigen::Index i : free_) x[i] = reduced[k++];
        return x;
    }

    [[nodiscard]] double objective_of(score result) const { return feasible_start_ ? result.value : result.violation; }
    [[nodiscard]] std::int64_t design_size() const { return 2 * model_.dimension(); }

    /// The number of results over which progress is judged.
    [[nodiscard]] std::int64_t window() const {
        return 3 * model_.dimension() + 10 + std::lround(2 * (concurrency_.size() - 1));
    }

    /// Workers wait during a fit, so with many of them in many dimensions it is made only after several results.
    [[nodiscard]] std::int64_t results_per_fit() const {
        const double cost = std::pow(std::max(1.0, static_cast<double>(model_.dimension()) / 10), 2);
        return std::max<std::int64_t>(1, std::lround(concurrency_.size() * std::min(0.5, cost / 20)));
    }

    /// Ends the run once the trust region is narrower than an integer's step, or than rounding.
    void check_resolution() {
        const vector extent = radius_ * model_.extent();
        for (Eigen::Index i = 0; i < extent.size(); ++i) {
            below_integer_step_ = below_integer_step_ || extent[i] < model_.domain().step[i];
            finished_ = finished_ || !(extent[i] > 1e-15 * std::abs(model_.centre()[i])) || radius_ < 1e-20;
        }
    }

    vector next_point(memo& job, random_stream& random) {
        if (job.ask_index < design_size()) return axis_step(job.ask_index);
        if (model_.size() < model_.dimension()) return model_.offset_point(model_.centre(), direction(random), radius_);
        if (!fitted_ || new_results_ >= results_per_fit()) return trust_region_step(job, random);
        if (random.chance(0.2)) return geometry_step(random);
        const vector ahead = model_.minimizer(radius_ * std::exp2(random.uniform(-1.5, 2)), constraint_margin_);
        const double perturbation = std::max(model_.distance(ahead), radius_ / 100) * std::exp2(random.uniform(-4, -1));
        vector nearby = model_.offset_point(ahead, direction(random), perturbation);
        return model_.violates_constraints(nearby) && random.chance(0.5) ? ahead : nearby;
    }

    vector trust_region_step(memo& job, random_stream& random) {
        model_.fit(radius_, std::exchange(metric_rate_, 0));
        new_results_ = 0;
        fitted_ = true;
        if (std::exchange(poor_ratio_, false)) {
            if (!model_.well_poised() && ++geometry_steps_ <= 2 * model_.dimension()) return geometry_step(random);
            shrink(0.6);
        }
        vector next = model_.minimizer(radius_, constraint_margin_);
        if (const double predicted_reduction = model_.predicted_reduction(next);
            predicted_reduction > 1e-15 * std::abs(model_.value())) {
            job.predicted_reduction = predicted_reduction;
            return next;
        }
        if (model_.well_poised()) shrink(0.1);
        return geometry_step(random);
    }

    /// Point number `n` of the initial design. If a bound is in the way, it goes half as far the other way.
    [[nodiscard]] vector axis_step(std::int64_t n) const {
        const region& domain = model_.domain();
        const Eigen::Index i = n % domain.dimension();
        vector x = free_part(start_);
        const double move = (n == i ? radius_ : -radius_) * (domain.upper[i] - domain.lower[i]);
        const double allowed = std::clamp(move, domain.lower[i] - x[i], domain.upper[i] - x[i]);
        x[i] += allowed / move > 0.25 ? allowed : -move / 2;
        return x;
    }

    [[nodiscard]] vector direction(random_stream& random) const { return normal_vector(model_.dimension(), random); }

    /// A geometry step, to the edge of the trust region. Several workers would all pick the same least determined
    /// direction, so they go at random.
    vector geometry_step(random_stream& random) const {
        const vector way = concurrency_.size() < 2 ? model_.least_determined(direction(random)) : direction(random);
        return model_.offset_point(model_.centre(), way, 1.25 * radius_);
    }

    void shrink(double factor) {
        radius_ *= factor;
        geometry_steps_ = 0;
    }

    /// The ratio test. A poor result from a larger radius than the current one has been acted on already.
    void update_radius(const memo& job, bool usable, bool improves, double reduction) {
        const bool is_trust_region_step = job.predicted_reduction > 0;
        const bool current = job.radius <= radius_;
        if (!usable) {
            if (current) shrink(is_trust_region_step ? 0.5 : 0.9);
        } else if (is_trust_region_step && reduction < 0.1 * job.predicted_reduction) {
            poor_ratio_ = poor_ratio_ || current;
        } else if (improves) {
            const double wanted =
                is_trust_region_step && reduction > 0.7 * job.predicted_reduction ? 3 * job.length : job.length;
            radius_ = std::min(0.5, std::max(radius_, wanted));
            if (is_trust_region_step) metric_rate_ = std::min(0.5, 1.5 / static_cast<double>(model_.dimension()));
        }
    }

    vector start_; ///< the starting point, which supplies the coordinates that do not move
    std::vector<Eigen::Index> free_;
    bool feasible_start_; ///< false: it minimises the violation
    local_model model_;
    concurrency_estimator concurrency_;
    std::deque<double> recent_; ///< the centre's value after each of the last results
    score best_;
    double radius_;
    double metric_rate_ = 0;
    double constraint_margin_ = 0.03; ///< halved by a feasible step, tripled by an infeasible one
    std::int64_t told_ = 0;
    std::int64_t new_results_ = 0;      ///< results since the last fit
    std::int64_t stagnant_results_ = 0; ///< results since the last improvement
    std::int64_t geometry_steps_ = 0;   ///< since the radius last shrank
    bool finished_;
    bool below_integer_step_ = false;
    bool fitted_ = false;
    bool poor_ratio_ = false; ///< a trust-region step has had rho < 0.1
};

} // namespace starling::asyncopt::detail
