#pragma once

#include <asyncopt/detail/methods/common/dense.hpp>
#include <asyncopt/detail/methods/common/operators.hpp>
#include <asyncopt/detail/methods/common/orthogonal_directions.hpp>
#include <asyncopt/detail/methods/descent/local_model.hpp>
#include <asyncopt/spaces/region.hpp>
#include <starling/random.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// A derivative-free trust-region method on quadratic models, made asynchronous.
///
/// The initial design is a step along each axis, both ways. Then it refits as results come in, and takes trust-region
/// steps, to the model's minimum within the radius. The radius follows rho = actual reduction / predicted reduction:
/// - below 0.1, it shrinks to 0.6 of itself, or 0.35 with many jobs out, if the points are well poised; otherwise a
///   geometry step adds a point where the model is least determined;
/// - above 0.7, it grows to 3 times the step's length, and in between to that length.
///
/// Asks that come before there are new results get steps of other lengths, displaced in directions that are orthogonal
/// to each other. So many workers make a line search, and the points for the next model where the step is going to
/// land.
class trust_region {
public:
    struct memo {
        std::int64_t ask_index = 0;     ///< counts the asks
        double centre_merit = 0;        ///< when asked
        double radius = 0;              ///< the trust radius when asked
        double length = 0;              ///< the distance from that centre
        double predicted_reduction = 0; ///< 0 unless this is a trust-region step
        bool in_design = false;
    };

    /// `radius` is in widths of the window.
    trust_region(region domain, model_sample centre, double radius)
        : start_(centre.x), max_radius_(0.9 * range_in_widths(domain).maxCoeff()),
          model_(std::move(domain), std::move(centre)), radius_(radius) {}

    [[nodiscard]] const vector& centre() const { return model_.centre(); }
    [[nodiscard]] double value() const { return model_.merit(); }
    [[nodiscard]] double radius() const { return radius_; }
    [[nodiscard]] bool finished() const { return finished_ || below_integer_step_; }
    [[nodiscard]] bool below_integer_step() const { return below_integer_step_; }

    /// `allowance` is the arithmetic that it may spend for each result.
    memo ask(vector& x, random_stream& random, double jobs_at_once, double allowance) {
        jobs_at_once_ = jobs_at_once;
        allowance_ = allowance;
        memo job{.ask_index = asked_++};
        x = next_point(job, random);
        job.centre_merit = model_.merit();
        job.radius = radius_;
        job.length = model_.distance(x);
        return job;
    }

    /// `seen` is empty for a point that cannot be used.
    void tell(std::optional<model_sample> seen, const memo& job) {
        const double merit = seen ? model_.merit(*seen) : 0;
        if (seen && job.predicted_reduction > 0) {
            const bool feasible = std::ranges::all_of(seen->constraints, [](double g) { return g <= 0; });
            constraint_margin_ = std::clamp(constraint_margin_ * (feasible ? 0.5 : 3), 1e-3, 0.1);
        }
        if (!job.in_design) update_radius(job, seen.has_value(), merit < model_.merit(), job.centre_merit - merit);
        if (seen) observe(std::move(*seen));
        check_resolution();
    }

    /// A point that it did not ask for.
    void observe(model_sample seen) {
        model_.add(std::move(seen));
        ++new_results_;
    }

    /// The arithmetic of a fit to `points` points.
    static double fit_cost(double points, double d) { return points * points * (points / 3 + 3 * d) + 10 * d * d * d; }

private:
    [[nodiscard]] bool alone() const { return jobs_at_once_ < 1.5; }
    [[nodiscard]] bool many_jobs() const { return jobs_at_once_ > 4; }
    [[nodiscard]] std::int64_t design_size() const { return 2 * model_.dimension(); }

    /// As many points as determine a quadratic, and more with many jobs at once, as far as the allowance pays for.
    [[nodiscard]] Eigen::Index capacity() const {
        const auto d = static_cast<double>(model_.dimension());
        const double surplus = std::min(2.0, 1 + 0.1 * (jobs_at_once_ - 1));
        double points = surplus * (d * (d + 3) / 2 + 1);
        const double affordable = allowance_ * std::max(1.0, jobs_at_once_ / 4);
        while (points > 4 * d && fit_cost(points, d) > affordable) points *= 0.9;
        return std::lround(points);
    }

    /// Workers wait during a fit, so with many of them it is made only after several results.
    [[nodiscard]] std::int64_t results_per_fit() const {
        const double cost = fit_cost(static_cast<double>(model_.size()), static_cast<double>(model_.dimension()));
        return std::max<std::int64_t>(
            1, std::lround(std::clamp(cost / allowance_, std::min(5.0, jobs_at_once_ * 0.2), jobs_at_once_ / 2)));
    }

    /// Ends the descent once the trust region is narrower than an integer's step, or than rounding.
    void check_resolution() {
        const vector extent = radius_ * model_.extent();
        for (Eigen::Index i = 0; i < extent.size(); ++i) {
            below_integer_step_ = below_integer_step_ || extent[i] < model_.domain().step[i];
            finished_ = finished_ || !(extent[i] > 1e-15 * std::abs(model_.centre()[i])) || radius_ < 1e-20;
        }
    }

    /// Until a step has gone wrong, the function may be a quadratic. Only surplus points can average noise away.
    [[nodiscard]] model_error expected_error() const {
        if (!inexact_) return {.cubic = 0.001};
        return {.cubic = 0.006, .noise = many_jobs() ? 7e-4 : 0};
    }

    vector next_point(memo& job, random_stream& random) {
        job.in_design = job.ask_index < design_size() && model_.size() < design_size();
        if (job.in_design) return axis_step(job.ask_index);
        if (model_.size() < model_.dimension()) return model_.offset_point(model_.centre(), direction(random), radius_);
        if (!fitted_ || new_results_ >= results_per_fit()) return trust_region_step(job, random);
        // The last step may be lost or slow. With no other job out, it is lost.
        if (last_step_.size() > 0 && (alone() || random.chance(0.15))) {
            job.predicted_reduction = model_.predicted_reduction(last_step_);
            return displaced(last_step_, std::pow(10, random.uniform(-6, -2)), random);
        }
        if (random.chance(0.17)) return geometry_step(random);
        const vector ahead = model_.minimizer(radius_ * std::exp2(random.uniform(-1.5, 1.8)), constraint_margin_);
        const double length = std::max(model_.distance(ahead), radius_ / 20) * std::exp2(random.uniform(-3.5, -0.4));
        vector nearby = model_.offset_point(ahead, direction(random), length);
        return model_.violates_constraints(nearby) && random.chance(0.5) ? ahead : nearby;
    }

    vector trust_region_step(memo& job, random_stream& random) {
        model_.fit(radius_, std::exchange(metric_rate_, 0), capacity(), expected_error());
        new_results_ = 0;
        fitted_ = true;
        last_step_ = {};
        if (std::exchange(poor_ratio_, false)) {
            if (!model_.well_poised() && ++geometry_steps_ <= 2 * model_.dimension()) return geometry_step(random);
            shrink(many_jobs() ? 0.35 : 0.6);
        }
        vector next = model_.step(radius_, constraint_margin_);
        if (const double predicted_reduction = model_.predicted_reduction(next);
            predicted_reduction > 1e-15 * std::abs(model_.merit())) {
            job.predicted_reduction = predicted_reduction;
            last_step_ = next;
            // The steps of successive fits are much alike, and all are out together.
            return !alone() && inexact_ && random.chance(0.8) ? displaced(next, 0.15, random) : next;
        }
        if (model_.well_poised() || ++geometry_steps_ > model_.dimension()) {
            shrink(0.1);
            finished_ = ++empty_steps_ >= 3 && radius_ < 1e-7;
        }
        return geometry_step(random);
    }

    /// A `step` moved aside by a `share` of its length, unless that would violate a constraint.
    vector displaced(const vector& step, double share, random_stream& random) {
        vector nearby = model_.offset_point(step, direction(random), share * model_.distance(step));
        return model_.violates_constraints(nearby) ? step : nearby;
    }

    /// Point number `n` of the initial design.
    [[nodiscard]] vector axis_step(std::int64_t n) const {
        const region& domain = model_.domain();
        const Eigen::Index i = n % domain.dimension();
        vector x = start_;
        x[i] = moved_along_axis(domain, i, x[i], (n == i ? radius_ : -radius_) * domain.width(i));
        return x;
    }

    vector direction(random_stream& random) { return directions_.next(model_.dimension(), random); }

    /// A geometry step, to the edge of the trust region. Several workers would all pick the same least determined
    /// direction, so they take orthogonal ones.
    vector geometry_step(random_stream& random) {
        const vector way = alone() ? model_.least_determined(direction(random)) : direction(random);
        // Beside a bound only one side is open, and a second point there has to differ to tell slope from curvature.
        vector x = model_.offset_point(model_.centre(), way, 1.25 * radius_);
        if (alone() && model_.has_point_near(x, radius_ / 4))
            x = model_.offset_point(model_.centre(), way, random.uniform(0.3, 0.8) * radius_);
        return x;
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
            inexact_ = true;
        } else if (improves) {
            const double wanted =
                is_trust_region_step && reduction > 0.7 * job.predicted_reduction ? 3 * job.length : job.length;
            radius_ = std::min(max_radius_, std::max(radius_, wanted));
            if (is_trust_region_step || !alone())
                metric_rate_ = std::min(0.5, 1.5 / static_cast<double>(model_.dimension()));
            if (is_trust_region_step) empty_steps_ = 0;
        }
    }

    vector start_;
    double max_radius_;
    local_model model_;
    orthogonal_directions directions_;
    vector last_step_; ///< the latest fit's trust-region step, if any
    double radius_;
    double metric_rate_ = 0;
    double constraint_margin_ = 0.03; ///< halved by a feasible step, tripled by an infeasible one
    double jobs_at_once_ = 1;
    double allowance_ = 1;
    std::int64_t asked_ = 0;
    std::int64_t new_results_ = 0;    ///< results since the last fit
    std::int64_t geometry_steps_ = 0; ///< since the radius last shrank
    int empty_steps_ = 0;             ///< well-poised models in a row that promised nothing
    bool finished_ = false;
    bool below_integer_step_ = false;
    bool fitted_ = false;
    bool inexact_ = false;    ///< a step has ever had rho < 0.1
    bool poor_ratio_ = false; ///< the next fit is to act on such a step
};

} // namespace starling::asyncopt::detail
