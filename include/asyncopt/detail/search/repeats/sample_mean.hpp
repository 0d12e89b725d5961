#pragma once

#include <asyncopt/detail/search/repeats/samples.hpp>
#include <asyncopt/detail/search/scoring.hpp>
#include <asyncopt/score.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// The mean of one point's noisy samples, by Welford's method. Its violation is that of the constraints' means.
///
/// A sample beyond (4 + 16 / n) standard deviations is set aside. It counts after all unless the next is near it.
/// Five in a row are a *shift*: the model has changed, and no mean holds for both.
class sample_mean {
public:
    static constexpr std::int64_t least_samples = 4;

    struct shift {
        score before;
        score after;
    };

    /// Few samples say little about their own spread, so it is taken to be at least another point's.
    explicit sample_mean(double least_variance = 0) : least_variance_(least_variance) {}

    [[nodiscard]] std::int64_t samples() const { return samples_; }
    [[nodiscard]] bool in_doubt() const { return !aside_.empty(); }

    /// The last 32, oldest first.
    [[nodiscard]] const std::vector<sample>& recent() const { return recent_; }

    /// With each constraint raised by `errors` of its standard errors.
    [[nodiscard]] score mean(double errors = 0) const {
        if (constraints_.empty() || !all_have_values_) return mean_;
        const auto pairs = static_cast<double>(samples_ * std::max<std::int64_t>(1, samples_ - 1));
        double violation = 0;
        for (const moments& g : constraints_)
            violation += std::max(0.0, g.mean + errors * std::sqrt(g.squares / pairs));
        return {mean_.value, violation};
    }

    /// The mean with those of the constraints, or with the latest sample's if they have none. There is a sample.
    [[nodiscard]] observation mean_observation() const {
        observation all(mean(), recent_.back().judged.constraints);
        all.parts = recent_.back().judged.parts;
        for (std::size_t i = 0; all_have_values_ && i < constraints_.size(); ++i)
            all.constraints[i] = constraints_[i].mean;
        return all;
    }

    [[nodiscard]] double variance() const {
        return squares_ / static_cast<double>(std::max<std::int64_t>(1, samples_ - 1));
    }
    [[nodiscard]] double variance_of_mean() const { return variance() / static_cast<double>(samples_); }

    /// How much worse than its mean the point could well be.
    [[nodiscard]] double doubt() const {
        if (samples_ < least_samples) return std::numeric_limits<double>::infinity();
        return (2 + 16 / static_cast<double>(samples_)) * std::sqrt(variance_of_mean());
    }

    /// After a shift the mean is as before it; but one of few samples just starts again, and reports none.
    std::optional<shift> add(const sample& taken) {
        if (!aside_.empty()) {
            const double stretch = (taken.judged.value - mean_.value) / (aside_.back().judged.value - mean_.value);
            if (!(stretch > 0 && stretch < 3 && is_outlier(taken))) {
                for (const sample& outlier : std::exchange(aside_, {})) count(outlier);
            }
        }
        if (!is_outlier(taken)) {
            count(taken);
            return std::nullopt;
        }
        aside_.push_back(taken);
        if (aside_.size() < (known_variance() > 0 ? 5U : 12U)) return std::nullopt; // coarse values repeat by chance
        sample_mean later(least_variance_);
        for (const sample& one : std::exchange(aside_, {})) later.count(one);
        if (samples_ >= least_samples) return shift{mean(), later.mean()};
        *this = std::move(later);
        return std::nullopt;
    }

    /// Counts a sample whatever its value.
    void count(const sample& taken) {
        if (recent_.size() == 32) recent_.erase(recent_.begin());
        recent_.push_back(taken);
        const auto n = static_cast<double>(++samples_);
        const score result = taken.judged;
        const double deviation = result.value - mean_.value;
        mean_ = {mean_.value + deviation / n, mean_.violation + (result.violation - mean_.violation) / n};
        squares_ += deviation * (result.value - mean_.value);
        if (samples_ == 1) constraints_.resize(taken.judged.constraints.size());
        all_have_values_ =
            all_have_values_ && result.value != no_value && taken.judged.constraints.size() == constraints_.size();
        for (std::size_t i = 0; all_have_values_ && i < constraints_.size(); ++i) {
            moments& g = constraints_[i];
            const double step = taken.judged.constraints[i] - g.mean;
            g.mean += step / n;
            g.squares += step * (taken.judged.constraints[i] - g.mean);
        }
    }

private:
    struct moments {
        double mean = 0;
        double squares = 0;
    };

    [[nodiscard]] double known_variance() const { return std::max(variance(), least_variance_); }

    [[nodiscard]] bool is_outlier(const sample& taken) const {
        if (samples_ == 0 || (samples_ < least_samples && known_variance() == 0) || taken.judged.value == no_value)
            return false;
        const double deviations = 4 + 16 / static_cast<double>(std::max(samples_, least_samples));
        return std::abs(taken.judged.value - mean_.value) >
               deviations * std::sqrt(known_variance()) + 1e-9 * std::abs(mean_.value);
    }

    double least_variance_;
    std::int64_t samples_ = 0;
    score mean_{0, 0};
    double squares_ = 0; ///< the sum of squared deviations from the mean value
    std::vector<moments> constraints_;
    bool all_have_values_ = true;
    std::vector<sample> recent_;
    std::vector<sample> aside_;
};

} // namespace starling::asyncopt::detail
