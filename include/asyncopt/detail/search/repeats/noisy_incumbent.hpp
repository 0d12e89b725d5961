#pragma once

#include <asyncopt/detail/search/repeats/sample_mean.hpp>
#include <asyncopt/detail/search/repeats/samples.hpp>
#include <asyncopt/score.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

namespace starling::asyncopt::detail {

/// Finds the best point of a noisy fitness, where the lowest single value is merely the luckiest, by
/// champion-challenger testing.
///
/// A champion and a challenger are evaluated afresh, in one job of ten and in the last twentieth of the budget.
/// A challenger comes later in the search, so it takes over unless its mean is worse by a standard error.
template <std::copyable Genome>
class noisy_incumbent {
    static constexpr std::int64_t least_samples = sample_mean::least_samples;

public:
    struct candidate {
        Genome x;
        std::uint64_t tag = 0;
        std::int64_t asked = 0;
        std::int64_t told = 0;
        sample_mean values = sample_mean(); ///< of those told that did not fail
    };

    /// A point's values have shifted.
    struct change {
        Genome x;
        sample_mean::shift values;
    };

    explicit noisy_incumbent(std::int64_t budget) { plan(budget); }

    void plan(std::int64_t budget) {
        last_round_ = budget - std::max(budget / 20, std::min(least_samples + 1, budget / 3));
        budget_ = budget;
    }

    [[nodiscard]] const std::optional<candidate>& champion() const { return champion_; }

    /// Starts from a point that has been sampled already.
    void start_from(const Genome& x, std::span<const sample> taken) {
        candidate& first = champion_.emplace(candidate{.x = x, .tag = ++tags_, .asked = std::ssize(taken)});
        for (const sample& one : taken) first.values.count(one);
    }

    /// Null if that candidate has dropped out.
    [[nodiscard]] const candidate* find(std::uint64_t tag) const {
        if (champion_ && champion_->tag == tag) return &*champion_;
        return challenger_ && challenger_->tag == tag ? &*challenger_ : nullptr;
    }

    /// Notes a single result. The best since the last challenge is a candidate for the next.
    void offer(const Genome& x, score result, bool suggested) {
        if (result < best_single_score_) {
            best_single_ = x;
            best_single_score_ = result;
            suggested_ = suggested;
        }
    }

    /// Who to evaluate in job number `job`; null to leave the job to the updater. `estimate()` may name a better
    /// challenger than any single result.
    template <std::invocable Estimate>
    const candidate* next(std::int64_t job, const Estimate& estimate) {
        const bool closing = job >= last_round_ && job < budget_;
        // Calls are counted, since a validator's checks may take every job whose number ends in a certain digit.
        if (++calls_ % 10 != 0 && !closing) return nullptr;
        if (!challenger_ && !best_single_score_.failed()) {
            // In the last round half of the remaining jobs go to the challenger; before it, a hundredth of those so
            // far.
            needed_ = std::max(least_samples, closing ? last_round_ / 40 : job / 100);
            challenger_ = candidate{.x = is_clear_gain() ? best_single_ : estimate().value_or(best_single_),
                                    .tag = ++tags_,
                                    .values = sample_mean(champion_ ? champion_->values.variance() : 0)};
            best_single_score_ = {};
            suggested_ = false;
        }
        auto& chosen =
            champion_ && (!challenger_ || champion_->asked < challenger_->asked || champion_->values.in_doubt())
                ? champion_
                : challenger_;
        if (!chosen) return nullptr;
        ++chosen->asked;
        return &*chosen;
    }

    void tell(std::uint64_t tag, const sample& result) {
        if (champion_ && champion_->tag == tag) add(*champion_, result);
        if (!challenger_ || challenger_->tag != tag) return;
        add(*challenger_, result);
        if (challenger_->told < needed_ || challenger_->values.in_doubt()) return;
        if (challenger_->values.samples() > 0 && (!champion_ || is_not_worse(challenger_->values, champion_->values))) {
            champion_ = std::move(challenger_);
        }
        challenger_.reset();
    }

    /// A candidate that has a recent sample from this worker keeps only its other recent ones. True for the champion.
    bool retract(worker_id worker) {
        const auto tainted = [&](const sample& one) { return std::ranges::count(one.quorum, worker) > 0; };
        const auto purge = [&](std::optional<candidate>& one) {
            if (!one || std::ranges::none_of(one->values.recent(), tainted)) return false;
            sample_mean rest;
            for (const sample& kept : one->values.recent()) {
                if (!tainted(kept)) rest.count(kept);
            }
            one->values = std::move(rest);
            if (one->values.samples() == 0) one.reset();
            return true;
        };
        purge(challenger_);
        return purge(champion_);
    }

    std::optional<change> take_change() { return std::exchange(change_, std::nullopt); }

private:
    /// Whether the best single result is more than luck, or is the user's own point.
    [[nodiscard]] bool is_clear_gain() const {
        if (suggested_ || !champion_) return true;
        return score{best_single_score_.value + 5 * std::sqrt(champion_->values.variance()),
                     best_single_score_.violation} < champion_->values.mean();
    }

    void add(candidate& c, const sample& taken) {
        ++c.told;
        if (taken.judged.failed()) return;
        if (const auto shift = c.values.add(taken)) change_ = {c.x, *shift};
    }

    /// A noisy constraint must hold with a margin, or the champion would drift to where it holds by luck.
    static bool is_not_worse(const sample_mean& challenger, const sample_mean& champion) {
        const double error = std::sqrt(challenger.variance_of_mean() + champion.variance_of_mean());
        return score{challenger.mean().value - error, challenger.mean(3).violation} <= champion.mean(3);
    }

    std::optional<change> change_;
    std::optional<candidate> champion_;
    std::optional<candidate> challenger_;
    Genome best_single_{};
    score best_single_score_;
    std::int64_t last_round_ = 0;
    std::int64_t budget_ = 0;
    std::int64_t calls_ = 0;
    std::int64_t needed_ = 0;
    std::uint64_t tags_ = 0;
    bool suggested_ = false;
};

} // namespace starling::asyncopt::detail
