#pragma once

#include <asyncopt/detail/methods/common/parabola.hpp>
#include <starling/random.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// Minimises along a ray t > 0 by safeguarded parabolic interpolation, given the slope at 0. The first trial is t = 1.
/// Asks that come before the next result are spread around the latest trial.
class line_search {
public:
    /// It ends when another trial promises less than the share `tolerance` of what has been gained.
    line_search(double slope, double tolerance) : slope_(slope), tolerance_(tolerance) {}

    [[nodiscard]] bool finished() const { return finished_; }
    [[nodiscard]] bool all_sent() const { return sent_; }

    double ask(random_stream& random) {
        return std::exchange(sent_, true) ? next_ * std::exp2(random.uniform(-1.5, 1.5)) : next_;
    }

    /// `rise` is over the value at 0, and infinite for a failure.
    void tell(double place, double rise) {
        const auto after = std::ranges::lower_bound(samples_, place, {}, &line_sample::place);
        if (after != samples_.end() && after->place == place) return;
        samples_.insert(after, {place, rise});
        const auto lowest =
            static_cast<std::size_t>(std::ranges::min_element(samples_, {}, &line_sample::value) - samples_.begin());
        const line_sample best = samples_[lowest];
        const line_sample wanted = lowest == 0                     ? backtrack()
                                   : lowest + 1 == samples_.size() ? extrapolate()
                                                                   : interpolate(lowest);
        sent_ = sent_ && std::abs(wanted.place - next_) < 0.2 * next_ && place != next_;
        next_ = wanted.place;
        finished_ = lowest == 0 ? samples_.size() > 8
                                : best.value - wanted.value <= -tolerance_ * best.value || samples_.size() > 12;
    }

private:
    /// The vertex of the parabola that has the slope at 0 and passes through `s`; far away if it has none.
    [[nodiscard]] line_sample from_slope(line_sample s) const {
        const double bend = s.value - slope_ * s.place;
        const double place = s.place * (bend > 0 ? std::min(-slope_ * s.place / (2 * bend), 100.0) : 4);
        return {place, slope_ * place / 2};
    }

    [[nodiscard]] line_sample backtrack() const {
        const double nearest = samples_[1].place;
        return {std::clamp(from_slope(samples_[1]).place, nearest * 0.05, nearest / 2), 0};
    }

    [[nodiscard]] line_sample extrapolate() const {
        const std::size_t last = samples_.size() - 1;
        const line_sample best = samples_[last];
        if (last == 1) return from_slope(best);
        const parabola fit(best, samples_[last - 1], samples_[last - 2]);
        if (!fit.convex() || fit.vertex().place > 5 * best.place) return {5 * best.place, 2 * best.value};
        return fit.vertex();
    }

    [[nodiscard]] line_sample interpolate(std::size_t lowest) const {
        const line_sample best = samples_[lowest];
        const parabola fit(best, samples_[lowest - 1], samples_[lowest + 1]);
        return fit.convex() ? fit.vertex() : best;
    }

    std::vector<line_sample> samples_{{0, 0}}; ///< in order of place
    double slope_;
    double tolerance_;
    double next_ = 1;
    bool sent_ = false;
    bool finished_ = false;
};

} // namespace starling::asyncopt::detail
