#pragma once

#include <asyncopt/detail/methods/common/dense.hpp>
#include <asyncopt/detail/methods/common/evaluated_point.hpp>
#include <asyncopt/detail/methods/common/restarting.hpp>
#include <asyncopt/detail/methods/descent/run.hpp>
#include <asyncopt/detail/methods/portfolio/context.hpp>
#include <asyncopt/detail/methods/portfolio/member.hpp>
#include <asyncopt/detail/methods/portfolio/trial_starts.hpp>
#include <starling/random.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

namespace starling::asyncopt::detail {

/// Multi-start descent. The *opening* descent, from the first point or a start, gets nearly all jobs. Later ones polish
/// a best point that the other members have stopped improving, and otherwise begin at `trial_starts`.
class descent_member : public member_defaults {
public:
    /// Empty for a trial start.
    using memo = std::optional<restarting<descent_run>::memo>;

    static constexpr allocation_terms terms{
        .early_weight = 0.25, .late_weight = 0.25, .base_half_life = 1000, .success_bonus = 4, .bonus_half_life = 200};

    explicit descent_member(const portfolio_context& now) : starts_(now.domain) {}

    /// Where a descent holds the best point, the function is smooth enough for more of them, and all the more once the
    /// other members have had thousands of results for each dimension in vain. On residuals, many short
    /// descents do better than any other method, and so they do on discrete parameters under constraints.
    [[nodiscard]] double suitability(const portfolio_context& now) const {
        const descent_run* const run = runs_.live();
        const double holding = std::lerp(34, 4, fading(static_cast<double>(now.spent), 1000 * now.dimension(), 4));
        const observation& best = now.best.result;
        const double kind = !best.residuals().empty()                            ? 150
                            : now.domain.step.any() && !best.constraints.empty() ? 15
                                                                                 : 0;
        return (run != nullptr && run->waiting() ? 0.1 : 1) *
               ((holds_best_ ? holding : 1) + kind + (polishing_begins() ? 20 : 0) + 300 * opening_lead(now));
    }

    /// One descent from the best point goes as far as the noise lets it.
    [[nodiscard]] bool runs_under_noise(const portfolio_context& now) const {
        const Eigen::Index d = now.domain.dimension();
        if (d > max_model_dimension || now.spent >= std::min<std::int64_t>(now.budget / 3, 30 * d)) return false;
        const descent_run* const run = runs_.live();
        return due_radius_ > 0 || (run != nullptr && run->best() == now.best.result);
    }

    [[nodiscard]] double results_per_success(const portfolio_context& now) const {
        const descent_run* const run = runs_.live();
        return 3 * now.dimension() + 5 + (run != nullptr ? run->jobs_at_once() : 0);
    }

    memo ask(vector& x, random_stream& random, const portfolio_context& now) {
        if (!goes_on(now) && (!restart(random, now) || runs_.live() == nullptr)) {
            starts_.draw(x, random, now);
            return {};
        }
        return runs_.ask(x, random, now.allowance());
    }

    void tell(const evaluated_point& seen, const memo& job, const portfolio_context& now) {
        if (!job) return starts_.tell(seen);
        if (seen.result < now.best.result) {
            unpolished_.reset();
            holds_best_ = true;
        }
        descent_run* const run = runs_.owner(*job);
        if (run == nullptr) return;
        run->tell(seen, job->job);
        const bool first_sign = run->found_noise() && !std::exchange(rough_, true);
        if (first_sign && opening_ && method(now) == descent_method::trust_region) open_anew();
    }

    /// A model uses every value.
    static bool would_use(const vector& /*x*/, score result, const memo& /*job*/) { return !result.failed(); }

    /// Polishing is due when the others have stopped improving the best, when they have kept at it for half as long
    /// again as the run had taken, which may be a crawl, and at the end.
    void note_other_result(bool progress, const portfolio_context& now) {
        const auto spent = static_cast<double>(now.spent);
        if (progress && !now.noisy) {
            unpolished_ = {unpolished_ ? unpolished_->first : spent, spent};
            holds_best_ = false;
        }
        const double patience = 30 * now.dimension() + 2 * now.jobs_at_once;
        if (!unpolished_) return;
        const bool stopped = spent > unpolished_->last + patience;
        const bool crawls = spent > 1.5 * unpolished_->first + patience;
        if (stopped || crawls || now.remaining() < patience) {
            due_radius_ = std::max(due_radius_, 0.01);
            unpolished_.reset();
        }
    }

    void note_first_sample(const evaluated_point& seen) {
        if (descent_run* const run = runs_.live(); run != nullptr && opening_) run->observe(seen);
    }

    /// A point that is better than all so far is descended from at once.
    void adopt(const evaluated_point& seen, const portfolio_context& now) {
        if (seen.result < now.best.result) open_anew();
    }

private:
    /// A fit takes time in proportion to the cube of the dimension.
    static constexpr Eigen::Index max_model_dimension = 100;

    /// In results of the search.
    struct interval {
        double first;
        double last;
    };

    /// It has not yet had the results that a first gain takes.
    [[nodiscard]] bool polishing_begins() const {
        const descent_run* const run = runs_.live();
        return run == nullptr ? due_radius_ > 0 : polishing_ && run->evaluations() < run->period();
    }

    /// It fades when the opening stalls, and after as many results as a curved valley takes, since it may be a crawl.
    [[nodiscard]] double opening_lead(const portfolio_context& now) const {
        const double full = std::pow(now.jobs_at_once, -0.1);
        const descent_run* const run = runs_.live();
        if (urgent_) return full;
        if (!opening_ || run == nullptr) return 0;
        return full * fading(run->stagnation(), 1.5, 4) *
               fading(static_cast<double>(run->evaluations()), now.descent_length(), 4);
    }

    static bool has_integers(const region& domain) {
        for (Eigen::Index i = 0; i < domain.dimension(); ++i) {
            if (domain.step[i] > 0 && !domain.is_choice(i)) return true;
        }
        return false;
    }

    void open_anew() {
        due_radius_ = 0.1;
        urgent_ = true;
    }

    /// The Gauss-Newton method knows no constraints, moves no integers and slows where residuals stay large, so
    /// every second descent from the best point is by another.
    [[nodiscard]] bool fits_residuals(const portfolio_context& now) const {
        const observation& best = now.best.result;
        const Eigen::Index d = now.domain.dimension();
        if (best.residuals().empty() || best.value < 0 || !best.equalities().empty()) return false;
        if (d > 500 || d * std::ssize(best.residuals()) > 20'000'000 || (now.domain.step.array() > 0).all())
            return false;
        return polishings_ % 2 == 1 || !polishing_;
    }

    /// Finite differences need real parameters and smooth values, and are slow under constraints. Where both methods
    /// work, they take fewer evaluations from about 8 dimensions on, unless more jobs are out than a gradient can use.
    [[nodiscard]] descent_method method(const portfolio_context& now) const {
        if (fits_residuals(now)) return descent_method::gauss_newton;
        const double d = now.dimension();
        const auto affordable = [&](double points) {
            return trust_region::fit_cost(points, d) < now.allowance() * std::max(1.0, now.jobs_at_once / 3);
        };
        const double full = d * (d + 3) / 2 + 1;
        const double sparse = std::min(full, 4 * d);
        const bool needed = now.noisy || !now.best.result.constraints.empty() || has_integers(now.domain);
        const bool better = d <= (opening_ ? 7 : 9) || now.jobs_at_once > 1 + 0.3 * d;
        const bool models =
            needed || (better && affordable(opening_ ? full : sparse)) || (rough_ && affordable(sparse));
        return models && d <= max_model_dimension ? descent_method::trust_region : descent_method::quasi_newton;
    }

    [[nodiscard]] bool goes_on(const portfolio_context& now) const {
        const descent_run* const run = runs_.live();
        if (run == nullptr || urgent_) return false;
        const basin_hopping& hops = starts_.hops();
        return !(hops.under_way() ? hops.has_failed(*run, now) : run->cannot_reach(now.best.result, 5));
    }

    /// Ends the present descent, and begins the next if it has a start.
    bool restart(random_stream& random, const portfolio_context& now) {
        const auto& last = runs_.latest();
        if (last && starts_.hops().under_way()) starts_.hops().end(*last, now);
        if (descent_run* const run = runs_.live()) run->give_up();
        const bool resumes = !urgent_ && last && last->best() == now.best.result && last->needs_restart();
        if (last && last->best() == now.best.result && last->crawls() && !unpolished_) // it goes on later
            unpolished_ = {static_cast<double>(now.spent), static_cast<double>(now.spent)};
        if (resumes) due_radius_ = last->restart_radius();
        opening_ = std::exchange(urgent_, false) || (opening_ && resumes);
        polishing_ = due_radius_ > 0;
        if (polishing_) {
            ++polishings_;
            runs_.begin({method(now), now.domain, now.best, std::exchange(due_radius_, 0)});
            return true;
        }
        std::optional<descent_run> next = starts_.begin(method(now), random, now);
        if (next) runs_.begin(std::move(*next));
        return next.has_value();
    }

    restarting<descent_run> runs_;
    trial_starts starts_;
    std::optional<interval> unpolished_; ///< in which other members have found best points
    double due_radius_ = 0.3;            ///< the radius of a descent from the best point that is due; 0 if none is
    std::int64_t polishings_ = 0;
    bool urgent_ = true; ///< that is an opening, for which the present descent is cut short
    bool opening_ = true;
    bool polishing_ = false;
    bool holds_best_ = true;
    bool rough_ = false; ///< finite differences have met noise, or rounded values
};

} // namespace starling::asyncopt::detail
