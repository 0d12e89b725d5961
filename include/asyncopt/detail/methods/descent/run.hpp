#pragma once

#include <asyncopt/detail/methods/common/concurrency_estimator.hpp>
#include <asyncopt/detail/methods/common/dense.hpp>
#include <asyncopt/detail/methods/common/evaluated_point.hpp>
#include <asyncopt/detail/methods/descent/augmented_lagrangian.hpp>
#include <asyncopt/detail/methods/descent/gauss_newton.hpp>
#include <asyncopt/detail/methods/descent/quasi_newton.hpp>
#include <asyncopt/detail/methods/descent/trust_region.hpp>
#include <asyncopt/score.hpp>
#include <asyncopt/spaces/region.hpp>
#include <starling/random.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <limits>
#include <numeric>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

namespace starling::asyncopt::detail {

enum class descent_method : std::uint8_t { trust_region, quasi_newton, gauss_newton };

/// One descent by any of the methods: which coordinates move, what is minimised, and how well it is going.
///
/// The trust-region method models up to 100 constraints, and otherwise they go into an `augmented_lagrangian`. Either
/// may pass through infeasible points. Where the value or a constraint is no number, a descent from an infeasible point
/// minimises the violation, and one from a feasible point takes infeasible ones for failures.
/// The Gauss-Newton method always does the latter. Choices and coordinates that do not count stay fixed, and so do
/// integers, unless a trust region is large enough to move them.
class descent_run {
public:
    struct memo {
        std::int64_t ask_index = 0; ///< counts the run's asks
        std::variant<trust_region::memo, quasi_newton::memo, gauss_newton::memo> job{};
    };

    /// `radius` is in widths of the window.
    descent_run(descent_method method, const region& domain, const evaluated_point& centre, double radius)
        : descent_run(centre, domain, radius, usable(method, centre)) {}

    /// `allowance` is the arithmetic that it may spend for each result.
    memo ask(vector& x, random_stream& random, double allowance) {
        memo sent{.ask_index = concurrency_.enter()};
        if (free_.empty()) {
            x = start_;
            return sent;
        }
        asked_ = sent.ask_index + 1;
        vector next;
        if (auto* const model = std::get_if<trust_region>(&stepper_)) {
            sent.job = model->ask(next, random, jobs_at_once(), allowance);
        } else if (auto* const fit = std::get_if<gauss_newton>(&stepper_)) {
            sent.job = fit->ask(next, random);
        } else {
            sent.job = std::get<quasi_newton>(stepper_).ask(next, random);
        }
        x = full_point(next);
        return sent;
    }

    void tell(const evaluated_point& seen, const memo& sent) {
        if (sent.job.index() != stepper_.index()) return; // a replay has begun another kind of run under this number
        concurrency_.leave(sent.ask_index);
        best_ = std::min(best_, seen.result.rank());
        if (sent.ask_index < round_.first_ask) return;
        const double before = value();
        std::optional<model_sample> sample = sample_of(seen);
        if (lagrangian_ && sample) lagrangian_->observe(seen);
        if (auto* const model = std::get_if<trust_region>(&stepper_)) {
            model->tell(std::move(sample), std::get<trust_region::memo>(sent.job));
        } else if (auto* const fit = std::get_if<gauss_newton>(&stepper_)) {
            infeasible_ += seen.result.feasible() || seen.result.failed() ? 0 : 1;
            fit->tell(free_part(seen.x), sample ? residuals_of(seen) : vector(),
                      std::get<gauss_newton::memo>(sent.job));
        } else {
            std::get<quasi_newton>(stepper_).tell(free_part(seen.x),
                                                  sample ? sample->value : std::numeric_limits<double>::infinity(),
                                                  std::get<quasi_newton::memo>(sent.job));
        }
        ++told_;
        ++round_.results;
        stagnant_results_ = value() < before ? 0 : stagnant_results_ + 1;
        gains_.push_back(before - value());
        while (std::ssize(gains_) > period()) gains_.pop_front();
        finished_ = finished_ || needs_restart() || crawls() ||
                    stagnant_results_ > (uses_models() ? 3 : 4) * period() ||
                    std::visit([](const auto& method) { return method.finished(); }, stepper_);
        round_.gain += before - value();
        if (lagrangian_ && (finished_ || recent_gain(1) < 1e-4 * round_.gain)) begin_round(*lagrangian_);
    }

    /// A result that it did not ask for.
    void observe(const evaluated_point& seen) {
        auto* const model = std::get_if<trust_region>(&stepper_);
        std::optional<model_sample> sample = sample_of(seen);
        if (model == nullptr || !sample || std::ssize(free_) < start_.size()) return;
        model->observe(std::move(*sample));
        best_ = std::min(best_, seen.result.rank());
    }

    void give_up() { finished_ = true; }

    [[nodiscard]] bool finished() const { return finished_; }
    [[nodiscard]] double jobs_at_once() const { return concurrency_.size(); }
    [[nodiscard]] std::int64_t evaluations() const { return told_; }
    [[nodiscard]] score best() const { return best_; }

    [[nodiscard]] vector centre() const {
        return full_point(std::visit([](const auto& method) -> const vector& { return method.centre(); }, stepper_));
    }

    /// Whether all the jobs that it needs are out. With no other job out, they are lost.
    [[nodiscard]] bool waiting() const {
        const auto* const newton = std::get_if<quasi_newton>(&stepper_);
        const auto* const fit = std::get_if<gauss_newton>(&stepper_);
        return ((newton != nullptr && newton->waiting()) || (fit != nullptr && fit->waiting())) && jobs_at_once() > 1.5;
    }

    [[nodiscard]] bool found_noise() const {
        const auto* const newton = std::get_if<quasi_newton>(&stepper_);
        return newton != nullptr && newton->found_noise();
    }

    /// Whether its centre is better than `target`, or on its way to the constraints that it will then have to meet.
    [[nodiscard]] bool leads(score target) const {
        const double reached = lagrangian_ ? std::min(value(), lagrangian_->lowest().result.value) : value();
        return best_ <= target || (constraints_ > 0 && (!target.feasible() || reached < target.value));
    }

    /// Whether the Gauss-Newton method has run for long, and gains little. Another start is then often quicker.
    [[nodiscard]] bool crawls() const {
        return std::holds_alternative<gauss_newton>(stepper_) && told_ > 8 * period() &&
               recent_gain(1) < 0.05 * value();
    }

    /// The radius to restart with: one that leaves out the integers that this run could not move.
    [[nodiscard]] double restart_radius() const {
        const auto* const model = std::get_if<trust_region>(&stepper_);
        return model == nullptr ? (blocked() > 0 ? 0.05 : 0.01)
                                : model->radius() / (model->below_integer_step() ? 2 : 1);
    }

    /// Whether it ended with more to do from the same place: it became feasible, or too small to move an integer, or
    /// constraints keep stopping the Gauss-Newton method.
    [[nodiscard]] bool needs_restart() const {
        const auto* const model = std::get_if<trust_region>(&stepper_);
        return (on_violation_ && best_.feasible()) || blocked() >= 4 ||
               (model != nullptr && model->below_integer_step());
    }

    /// Whether `times` its reduction over the last `share` of its `period` would not get the descent down to `target`.
    [[nodiscard]] bool cannot_reach(score target, double times, double share = 1) const {
        if (round_.results < period() || leads(target)) return false;
        // A quasi-Newton method gains in bursts, until it has learned every direction.
        if (!uses_models()) times *= std::pow(std::max(1.0, static_cast<double>(free_.size()) / 10), 1.5);
        return times * recent_gain(share) < (constraints_ > 0 ? value() - target.value : gain(best_, target));
    }

    /// The results since the last improvement, in periods.
    [[nodiscard]] double stagnation() const {
        return static_cast<double>(stagnant_results_) / static_cast<double>(period());
    }

    /// The number of results over which progress is judged.
    [[nodiscard]] std::int64_t period() const {
        return (uses_models() ? 3 : 4) * std::ssize(free_) + 10 +
               std::lround((uses_models() ? 2 : 8) * (jobs_at_once() - 1));
    }

private:
    using stepper = std::variant<trust_region, quasi_newton, gauss_newton>;

    /// One of an `augmented_lagrangian`, or else the whole descent.
    struct round {
        std::int64_t first_ask = 0;
        std::int64_t results = 0;
        double gain = 0;
    };

    descent_run(const evaluated_point& centre, const region& domain, double radius, descent_method method)
        : start_(centre.x),
          free_(free_coordinates(domain, centre.x, method == descent_method::trust_region ? radius : 0)),
          part_{free_part(domain.lower), free_part(domain.upper), free_part(domain.step), free_part(domain.low()),
                free_part(domain.high())},
          constraints_(has_numbers(centre.result) && method != descent_method::gauss_newton
                           ? centre.result.constraints.size()
                           : 0),
          on_violation_(constraints_ == 0 && !centre.result.feasible()),
          lagrangian_(constraints_ > (method == descent_method::trust_region ? 100 : 0)
                          ? std::optional(augmented_lagrangian(centre))
                          : std::nullopt),
          stepper_(start(method, centre, radius)), best_(centre.result), finished_(free_.empty()) {}

    static std::vector<Eigen::Index> free_coordinates(const region& domain, vector at, double radius) {
        if (domain.resolve) domain.resolve(at);
        std::vector<Eigen::Index> indices;
        for (Eigen::Index i = 0; i < domain.dimension(); ++i) {
            if (domain.step[i] <= radius * domain.width(i) && !domain.is_choice(i) && !std::isnan(at[i]))
                indices.push_back(i);
        }
        return indices;
    }

    /// Whether the value and the constraints are numbers.
    static bool has_numbers(const observation& result) {
        const auto is_number = [](double number) { return std::abs(number) < std::numeric_limits<double>::max(); };
        return is_number(result.value) && std::ranges::all_of(result.constraints, is_number);
    }

    /// The Gauss-Newton method needs a feasible start.
    static descent_method usable(descent_method method, const evaluated_point& centre) {
        if (method != descent_method::gauss_newton || (centre.result.feasible() && !centre.result.residuals().empty()))
            return method;
        return centre.x.size() <= 100 ? descent_method::trust_region : descent_method::quasi_newton;
    }

    /// The results in which constraints have stopped the Gauss-Newton method.
    [[nodiscard]] std::int64_t blocked() const {
        const auto* const fit = std::get_if<gauss_newton>(&stepper_);
        return fit != nullptr ? infeasible_ + fit->diverted() : 0;
    }

    static vector residuals_of(const evaluated_point& seen) {
        return vector::Map(seen.result.residuals().data(), std::ssize(seen.result.residuals()));
    }

    [[nodiscard]] stepper start(descent_method method, const evaluated_point& centre, double radius) const {
        if (method == descent_method::gauss_newton && !free_.empty())
            return gauss_newton(part_, free_part(centre.x), residuals_of(centre), radius);
        model_sample first = sample_of(centre).value_or(model_sample{free_part(centre.x)});
        if (method == descent_method::trust_region && !free_.empty())
            return trust_region(part_, std::move(first), radius);
        return quasi_newton(part_, std::move(first.x), first.value, radius);
    }

    void begin_round(augmented_lagrangian& lagrangian) {
        finished_ = needs_restart() || !lagrangian.next_round();
        if (finished_) return;
        stepper_ = start(uses_models() ? descent_method::trust_region : descent_method::quasi_newton,
                         lagrangian.lowest(), 1e-3);
        round_ = {.first_ask = asked_};
        stagnant_results_ = 0;
    }

    /// Over the last `share` of its `period`.
    [[nodiscard]] double recent_gain(double share) const {
        return std::accumulate(gains_.end() - std::lround(share * static_cast<double>(gains_.size())), gains_.end(),
                               0.0);
    }

    /// A result as the method is to see it; empty if it cannot be used.
    [[nodiscard]] std::optional<model_sample> sample_of(const evaluated_point& seen) const {
        const observation& result = seen.result;
        if (constraints_ > 0) {
            if (!has_numbers(result) || result.constraints.size() != constraints_) return std::nullopt;
            if (lagrangian_) return model_sample{free_part(seen.x), (*lagrangian_)(result)};
            return model_sample{free_part(seen.x), result.value, result.constraints};
        }
        if (result.failed() || result.feasible() == on_violation_) return std::nullopt;
        return model_sample{free_part(seen.x), on_violation_ ? result.violation : result.value};
    }

    [[nodiscard]] bool uses_models() const { return std::holds_alternative<trust_region>(stepper_); }

    [[nodiscard]] double value() const {
        return std::visit([](const auto& method) { return method.value(); }, stepper_);
    }

    [[nodiscard]] vector free_part(const vector& x) const {
        if (std::ssize(free_) == x.size()) return x;
        vector reduced(std::ssize(free_));
        for (Eigen::Index k = 0; const Eigen::Index i : free_) reduced[k++] = x[i];
        return reduced;
    }

    [[nodiscard]] vector full_point(const vector& reduced) const {
        if (reduced.size() == start_.size()) return reduced;
        vector x = start_;
        for (Eigen::Index k = 0; const Eigen::Index i : free_) x[i] = reduced[k++];
        return x;
    }

    vector start_; ///< the starting point, which supplies the coordinates that do not move
    std::vector<Eigen::Index> free_;
    region part_;             ///< of those
    std::size_t constraints_; ///< 0 unless they are all numbers
    bool on_violation_;
    std::optional<augmented_lagrangian> lagrangian_;
    round round_;
    stepper stepper_;
    concurrency_estimator concurrency_;
    std::deque<double> gains_; ///< by how much each of the last results lowered the centre
    score best_;
    std::int64_t asked_ = 0;
    std::int64_t infeasible_ = 0; ///< results of the Gauss-Newton method
    std::int64_t told_ = 0;
    std::int64_t stagnant_results_ = 0; ///< results since the last improvement
    bool finished_;
};

} // namespace starling::asyncopt::detail
