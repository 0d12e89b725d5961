#pragma once

#include <asyncopt/detail/methods/common/parabola.hpp>
#include <starling/random.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

namespace starling::asyncopt::detail {

/// A global line search along one axis through the best point, after Posik and Baudis's Brent-STEP: parabolic steps
/// into the dips, and otherwise a split of the interval that most easily hides a lower value.
///
/// Its values are rises over the best point's. They are kept when other coordinates move, which is right if the
/// parameters do not interact, and otherwise wastes a few evaluations. Jobs that are out keep others away.
class axis_profile {
public:
    /// Follows the best point to `place`. A jump, unless to a place measured here, makes the rises worthless.
    void follow(double place, double small_move) {
        if (!samples_.empty() && place == base_) return;
        if (const auto level = rise_at(place)) {
            for (line_sample& s : samples_) s.value -= *level;
        } else {
            const double move = std::abs(place - base_);
            std::erase_if(samples_, [&](const line_sample& s) {
                return move > small_move || std::abs(s.place - place) < 10 * move;
            });
            samples_.insert(at(place), {place, 0});
        }
        base_ = place;
    }

    /// `rise` is over the value at `from`.
    void add(double place, double from, double rise, std::size_t capacity) {
        const auto level = rise_at(from);
        if (!level || rise_at(place) || !std::isfinite(*level + rise)) return;
        if (samples_.size() >= capacity) return clear();
        samples_.insert(at(place), {place, *level + rise});
    }

    void clear() { samples_.clear(); }

    void reserve(double place, std::int64_t ask_index) { pending_.push_back({place, ask_index}); }

    /// Job `ask_index` is back, and those before `lost_before` never will be.
    void release(std::int64_t ask_index, std::int64_t lost_before) {
        std::erase_if(pending_, [&](const job& j) { return j.ask_index == ask_index || j.ask_index < lost_before; });
    }

    [[nodiscard]] line_sample lowest() const { return std::ranges::min(samples_, {}, &line_sample::value); }

    /// Whether there are enough samples to say so, and they fall to one dip.
    [[nodiscard]] bool unimodal() const {
        std::size_t dips = 0;
        for (std::size_t i = 0; i < samples_.size(); ++i) dips += is_dip(i) ? 1U : 0U;
        return dips <= 1 && samples_.size() >= 6;
    }

    /// The lowest vertex of a dip's parabola, if it may lie more than `tolerance` below the best point. It is at least
    /// `resolution` from the dip. The more jobs are out in a dip, the more often it is passed over.
    [[nodiscard]] std::optional<double> parabolic_step(double tolerance, double resolution,
                                                       random_stream& random) const {
        std::optional<double> chosen;
        double lowest = -tolerance;
        for (std::size_t i = 1; i + 1 < samples_.size(); ++i) {
            if (!is_dip(i)) continue;
            const auto crowd = static_cast<double>(pending_in(samples_[i - 1].place, samples_[i + 1].place));
            if (crowd > 0 && !random.chance(std::pow(unimodal() ? 0.95 : 0.8, crowd))) continue;
            const auto vertex = vertex_at(i);
            if (!vertex || std::abs(vertex->place - samples_[i].place) <= resolution) continue;
            // A coarsely sampled dip is usually deeper than its parabola.
            const double hoped = samples_[i].value + 2 * (vertex->value - samples_[i].value);
            if (hoped < lowest) {
                lowest = hoped;
                chosen = std::lerp(samples_[i].place, vertex->place, crowd > 0 ? random.uniform(0.9, 1.1) : 1);
            }
        }
        return chosen;
    }

    /// STEP: a place in the interval that needs the least curvature to reach a target a little below the best point,
    ///   ((sqrt(y_a - target) + sqrt(y_b - target)) / (b - a))².
    /// An end of the range is as high as its neighbour. Empty if no interval is wider than twice the `resolution`.
    [[nodiscard]] std::optional<double> split(double lower, double upper, double resolution,
                                              random_stream& random) const {
        double mean_height = 0;
        for (const line_sample& s : samples_) mean_height += std::sqrt(std::abs(s.value));
        const double depth = std::pow(0.03 * mean_height / static_cast<double>(samples_.size()), 2) + 1e-300;
        const auto height = [&](std::size_t i) { return std::sqrt(std::max(0.0, samples_[i].value) + depth); };
        double easiest = std::numeric_limits<double>::infinity();
        std::optional<double> chosen;
        const double share = random.uniform(-0.1, 0.1);
        for (std::size_t i = 0; i <= samples_.size(); ++i) {
            const double from = i > 0 ? samples_[i - 1].place : lower;
            const double to = i < samples_.size() ? samples_[i].place : upper;
            const double left = height(i > 0 ? i - 1 : 0);
            const double right = height(std::min(i, samples_.size() - 1));
            const double span = (to - from) / (upper - lower);
            if (!(to - from > 2 * resolution) || (left + right) / span >= easiest) continue;
            const auto crowd = static_cast<double>(pending_in(from, to));
            if ((left + right) / span * (1 + crowd) >= easiest) continue;
            easiest = (left + right) / span * (1 + crowd);
            const double middle = std::clamp(left / (left + right), 0.35, 0.65);
            chosen = std::lerp(from, to, crowd > 0 ? 0.5 + 4.5 * share : middle + share);
        }
        return chosen;
    }

private:
    struct job {
        double place;
        std::int64_t ask_index;
    };

    [[nodiscard]] std::vector<line_sample>::const_iterator at(double place) const {
        return std::ranges::lower_bound(samples_, place, {}, &line_sample::place);
    }

    [[nodiscard]] std::optional<double> rise_at(double place) const {
        const auto found = at(place);
        return found != samples_.end() && found->place == place ? std::optional(found->value) : std::nullopt;
    }

    [[nodiscard]] std::ptrdiff_t pending_in(double from, double to) const {
        return std::ranges::count_if(pending_, [&](const job& j) { return j.place >= from && j.place <= to; });
    }

    [[nodiscard]] bool is_dip(std::size_t i) const {
        return (i == 0 || samples_[i].value < samples_[i - 1].value) &&
               (i + 1 == samples_.size() || samples_[i].value <= samples_[i + 1].value);
    }

    /// From the two samples nearest to a dip if that falls between its neighbours, and otherwise from those.
    [[nodiscard]] std::optional<line_sample> vertex_at(std::size_t i) const {
        const line_sample dip = samples_[i];
        const double before = dip.place - samples_[i - 1].place;
        const double after = samples_[i + 1].place - dip.place;
        std::optional<parabola> fit;
        if (i >= 2 && dip.place - samples_[i - 2].place < after) fit.emplace(dip, samples_[i - 1], samples_[i - 2]);
        if (i + 2 < samples_.size() && samples_[i + 2].place - dip.place < before)
            fit.emplace(dip, samples_[i + 1], samples_[i + 2]);
        const auto inside = [&] {
            const double offset = fit->vertex().place - dip.place;
            return fit->convex() && offset > -before / 2 && offset < after / 2;
        };
        if (!fit || !inside()) fit.emplace(dip, samples_[i - 1], samples_[i + 1]);
        return fit->convex() ? std::optional(fit->vertex()) : std::nullopt;
    }

    std::vector<line_sample> samples_; ///< in order of place
    std::vector<job> pending_;
    double base_ = 0; ///< the best point's coordinate
};

} // namespace starling::asyncopt::detail
