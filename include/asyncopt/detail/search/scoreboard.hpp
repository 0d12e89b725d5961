#pragma once

#include <asyncopt/detail/search/scoring.hpp>
#include <asyncopt/observation.hpp>
#include <asyncopt/outcome.hpp>
#include <asyncopt/score.hpp>
#include <asyncopt/search_options.hpp>
#include <asyncopt/solution.hpp>
#include <asyncopt/stop_reason.hpp>
#include <starling/support/require.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>

namespace starling::asyncopt::detail {

/// A search's counts, its best point and its stopping rules.
template <std::semiregular Genome>
class scoreboard {
public:
    explicit scoreboard(const search_options& options) : sign_(options.maximize ? -1 : 1), noisy_(options.noisy) {
        set_limits(options);
    }

    /// Replaces the stopping rules. `review` follows.
    void set_limits(const search_options& options) {
        using support::require_at_least;
        constexpr std::string_view call = "asyncopt::search";
        require_at_least(call, "max_evaluations", options.max_evaluations, 0);
        require_at_least(call, "stall_evaluations", options.stall_evaluations, 0);
        require_at_least(call, "max_initial_failures", options.max_initial_failures, 0);
        require_at_least(call, "max_in_flight", options.max_in_flight, 1);
        support::require_setting(!std::isnan(options.target.value_or(0)), call, "target", "nan",
                                 " can never be met; give a number or leave it unset");
        require_at_least(call, "max_outage", options.max_outage, 0);
        reason_.reset();
        options_ = options;
        if (options.max_initial_failures == 0) {
            options_.max_initial_failures =
                options.max_evaluations > 0 ? std::clamp<std::int64_t>(options.max_evaluations / 5, 50, 1000) : 1000;
        }
    }

    [[nodiscard]] double sign() const { return sign_; }
    [[nodiscard]] score judge(double value, double violation) const { return detail::judge(value, violation, sign_); }

    [[nodiscard]] observation judge(const outcome& result) const {
        return result.failed() ? observation{} : detail::judge(result, sign_);
    }

    /// The failure that a result is if it has more or fewer residuals or objectives than the best.
    [[nodiscard]] std::optional<outcome> mismatch(const outcome& result) const {
        if (!best_ || (!result.parts && residuals() + objectives() == 0)) [[likely]]
            return std::nullopt;
        return compare_counts(result, *best_);
    }

    /// Counts a result and gives its observation. `review` follows, after any `offer` or `replace`.
    observation count(const outcome& result) {
        ++evaluations_;
        if (!result.failed()) [[likely]]
            return detail::judge(result, sign_);
        count_failure(result);
        return {};
    }

    /// Gives back the budget of failures that were counted, and have proved not to be their points'.
    void refund(std::int64_t failures) {
        failures = std::min(failures, failures_);
        if (failures <= 0) return;
        evaluations_ -= failures;
        failures_ -= failures;
        refunded_ += failures;
        improved_at_ = std::min(improved_at_, evaluations_);
        no_more_failures_ = false;
        if (failures_ == 0) first_failure_.clear();
        if (reason_ != stop_reason::target) reason_.reset();
    }

    /// If all have failed, the run ends now.
    void allow_no_more_failures() { no_more_failures_ = true; }

    /// A failure that is never counted.
    void excuse() { ++excused_; }

    /// Keeps `x` if it beats the best.
    bool offer(const Genome& x, const observation& judged) {
        if (!(judged < record_)) return false;
        replace(x, judged, 1, noisy_ ? std::numeric_limits<double>::infinity() : 0);
        return true;
    }

    /// Makes `x` the best, whatever the best was. It meets the target only if it would with `doubt` added.
    void replace(const Genome& x, const observation& judged, std::int64_t samples, double doubt) {
        if (!best_) best_.emplace();
        best_->x = x;
        set_numbers(*best_, judged, sign_);
        best_->samples = samples;
        const bool trusted = !noisy_ || samples > 1;
        if (judged < record_ || trusted != trusted_) { // a mean does not have to beat the luckiest single value
            record_ = judged.rank();
            improved_at_ = evaluations_;
            trusted_ = trusted;
        }
        at_worst_ = {judged.value + doubt, judged.violation};
    }

    /// Leaves no best, and lifts the stopping rules that rested on it.
    void withdraw() {
        best_.reset();
        reason_.reset();
        record_ = at_worst_ = {};
        improved_at_ = evaluations_;
    }

    /// The front has gained a point, which is an improvement too.
    void note_progress() { improved_at_ = evaluations_; }

    void find_noisy() { noisy_ = true; }

    /// What the stopping rules depend on besides the counts and the best.
    struct circumstances {
        bool unsettled = false;   ///< a claim to the best waits for its check, so the run has not stalled
        bool exhausted = false;   ///< no point is left to evaluate
        std::int64_t reserve = 0; ///< the end of the budget, which is for repeating the best
    };

    /// Applies the stopping rules. The first one met stands, except that a late success lifts `failures` and a late
    /// hit of the target is reported.
    void review(const circumstances& now) {
        if (reason_ == stop_reason::failures && !all_failed()) reason_.reset();
        if (meets_target(at_worst_)) reason_ = stop_reason::target;
        if (reason_ || evaluations_ == 0) return;
        if (all_failed() &&
            (no_more_failures_ || failures_ >= options_.max_initial_failures || !affords(1) || now.exhausted)) {
            reason_ = stop_reason::failures;
        } else if (now.exhausted && !now.unsettled) {
            reason_ = stop_reason::exhausted;
        } else if (!affords(1 + now.reserve)) {
            reason_ = stop_reason::budget;
        } else if (best_ && !now.unsettled && options_.stall_evaluations > 0 &&
                   evaluations_ - improved_at_ >= options_.stall_evaluations) {
            reason_ = stop_reason::stall;
        }
    }

    [[nodiscard]] bool meets_target(score judged) const {
        return options_.target && judged.feasible() && judged.value <= sign_ * *options_.target;
    }

    /// The evaluations at which the run stalls, unless the best improves.
    [[nodiscard]] std::optional<std::int64_t> stalls_at() const {
        const std::int64_t limit = std::min(options_.stall_evaluations, std::int64_t{1} << 60U);
        return limit > 0 ? std::optional(improved_at_ + limit) : std::nullopt;
    }

    [[nodiscard]] bool all_failed() const { return failures_ == evaluations_; }
    [[nodiscard]] score record() const { return record_; }

    [[nodiscard]] bool affords(std::int64_t more) const {
        return options_.max_evaluations == 0 || more <= options_.max_evaluations - evaluations_;
    }

    [[nodiscard]] const search_options& options() const { return options_; }
    [[nodiscard]] const std::optional<solution<Genome>>& best() const { return best_; }
    [[nodiscard]] std::size_t residuals() const { return best_ ? best_->residuals.size() : 0; }
    [[nodiscard]] std::size_t objectives() const { return best_ ? best_->objectives.size() : 0; }
    [[nodiscard]] std::optional<stop_reason> reason() const { return reason_; }
    [[nodiscard]] std::int64_t evaluations() const { return evaluations_; }
    [[nodiscard]] std::int64_t improved_at() const { return improved_at_; }
    [[nodiscard]] std::int64_t failures() const { return failures_; }
    [[nodiscard]] std::int64_t refunded() const { return refunded_; }
    [[nodiscard]] std::int64_t excused() const { return refunded_ + excused_; }
    [[nodiscard]] bool noisy() const { return noisy_; }
    [[nodiscard]] const std::string& first_failure() const { return first_failure_; }

private:
    /// An infeasible point need have neither.
    [[gnu::noinline]] static std::optional<outcome> compare_counts(const outcome& result,
                                                                   const solution<Genome>& best) {
        if (result.failed()) return std::nullopt;
        for (const auto& [name, now, before] :
             {std::tuple{" residuals", result.residuals().size(), best.residuals.size()},
              std::tuple{" objectives", result.objectives().size(), best.objectives.size()}}) {
            if (now == before || (now == 0 && result.violation() > 0) || (before == 0 && best.violation > 0)) continue;
            return failure(support::concat("the fitness returned ", now, name, ", and earlier ", before,
                                           "; their number must not change"));
        }
        return std::nullopt;
    }

    [[gnu::noinline]] void count_failure(const outcome& result) {
        if (failures_++ == 0) first_failure_ = result.cause();
    }

    search_options options_;
    double sign_;
    std::optional<solution<Genome>> best_;
    score record_;   ///< the lowest score that the best has had
    score at_worst_; ///< the best's score with its doubt
    std::optional<stop_reason> reason_;
    std::string first_failure_;
    std::int64_t evaluations_ = 0;
    std::int64_t failures_ = 0;
    std::int64_t improved_at_ = 0;
    std::int64_t refunded_ = 0;
    std::int64_t excused_ = 0;
    bool noisy_;
    bool no_more_failures_ = false;
    bool trusted_ = false;
};

} // namespace starling::asyncopt::detail
