#pragma once

#include <algorithm>
#include <cstdint>

namespace starling::asyncopt::detail {

/// Chooses how many threads make a generation. Waking them, and passing cells between their caches, can cost more than
/// a small grid's work, and by how much depends on the machine. So now and then the other choice is timed.
class team_size {
public:
    [[nodiscard]] int next(int threads) const {
        const bool together = alone_ > together_;
        const std::int64_t phase = steps_ % 256;
        const bool trial = phase >= 8 && phase < 12 && std::min(alone_, together_) < 1e-3;
        if (steps_ >= 4 && together == trial) return 1;
        return static_cast<int>(std::clamp<double>(std::max(alone_, together_) / 2e-6, std::min(2, threads), threads));
    }

    /// Of a few steps in a row, the first finds the caches cold, so the quickest counts.
    void record(int team, double seconds) {
        double& time = team == 1 ? alone_ : together_;
        time = team == last_team_ ? std::min(seconds, 1.05 * time) : seconds;
        last_team_ = team;
        ++steps_;
    }

private:
    double alone_ = 1;
    double together_ = 0;
    std::int64_t steps_ = 0;
    int last_team_ = 0;
};

} // namespace starling::asyncopt::detail
