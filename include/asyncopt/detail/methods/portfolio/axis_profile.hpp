#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <vector>

namespace starling::asyncopt::detail {

/// The rises seen along one axis through the best point. They are kept when other coordinates move, which is right
/// if the parameters do not interact, and otherwise wastes a few evaluations.
class axis_profile {
public:
    /// Follows the best point to `place`. A jump, unless to a place measured here, makes the rises worthless.
    void follow(double place, double small_move) {
        if (!samples_.empty() && place == base_) return;
        if (const auto known = at(place); known != samples_.end() && known->place == place) {
            const double level = known->rise;
            for (sample& s : samples_) s.rise -= level;
        } else {
            std::erase_if(samples_,
                          [&](const sample& s) { return s.place == base_ || std::abs(place - base_) > small_move; });
            samples_.insert(at(place), {place, 0});
        }
        base_ = place;
    }

    void add(double place, double rise, std::size_t capacity) {
        if (samples_.size() >= capacity) std::erase_if(samples_, [&](const sample& s) { return s.place != base_; });
        if (const auto next = at(place); next == samples_.end() || next->place != place)
            samples_.insert(next, {place, rise});
    }

    /// The vertex of the lowest parabola through a dip and its two neighbours, if it may lie below the
    /// best point. No dip is offered twice.
    std::optional<double> promising() {
        sample* chosen = nullptr;
        sample vertex{};
        for (std::size_t i = 1; i + 1 < samples_.size(); ++i) {
            sample& dip = samples_[i];
            const sample& left = samples_[i - 1];
            const sample& right = samples_[i + 1];
            if (dip.offered || dip.place == base_ || dip.rise >= std::min(left.rise, right.rise)) continue;
            // In units of the span, so that no range is too wide or too narrow.
            const double span = right.place - left.place;
            const double before = (dip.place - left.place) / span;
            const double falling = (dip.rise - left.rise) / before;
            const double curvature = (right.rise - dip.rise) / (1 - before) - falling;
            const double offset = -(falling + curvature * before) / (2 * curvature);
            // The parabola's own fall is curvature * offset^2. A coarsely sampled dip is usually deeper than that.
            const double lowest = dip.rise - curvature * (5 * offset * offset + 0.3 * before * (1 - before));
            if (lowest < vertex.rise && std::isfinite(offset)) {
                chosen = &dip;
                vertex = {dip.place + offset * span, lowest};
            }
        }
        if (chosen == nullptr) return std::nullopt;
        chosen->offered = true;
        return vertex.place;
    }

private:
    struct sample {
        double place = 0;
        double rise = 0;
        bool offered = false;
    };

    std::vector<sample>::iterator at(double place) {
        return std::ranges::lower_bound(samples_, place, {}, &sample::place);
    }

    std::vector<sample> samples_; ///< in order of place
    double base_ = 0;             ///< the best point's coordinate
};

} // namespace starling::asyncopt::detail
