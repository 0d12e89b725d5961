#pragma once

#include <algorithm>
#include <cstdint>

namespace starling::asyncopt::detail {

/// Chooses how many threads make a generation, by timing. Waking them, and passing cells between their caches, can cost
/// more than a small grid's work, and by how much depends on the machine. So it takes the quicker of one thread and
/// several, and while a generation takes under 1 ms it times the other choice in 4 of each 256. A thread gets at least
/// 2 microseconds of work.
class thread_tuner {
public:
    [[nodiscard]] int next(int threads) const {
        const bool parallel = serial_seconds_ > parallel_seconds_;
        const std::int64_t phase = steps_ % 256;
        const bool trial = phase >= 8 && phase < 12 && std::min(serial_seconds_, parallel_seconds_) < 1e-3;
        if (steps_ >= 4 && parallel == trial) return 1;
        return static_cast<int>(
            std::clamp<double>(std::max(serial_seconds_, parallel_seconds_) / 2e-6, std::min(2, threads), threads));
    }

    /// Of a few steps in a row, the first finds the caches cold, so the quickest counts.
    void record(int threads_used, double seconds) {
        double& time = threads_used == 1 ? serial_seconds_ : parallel_seconds_;
        time = threads_used == last_threads_ ? std::min(seconds, 1.05 * time) : seconds;
        last_threads_ = threads_used;
        ++steps_;
    }

private:
    double serial_seconds_ = 1;
    double parallel_seconds_ = 0;
    std::int64_t steps_ = 0;
    int last_threads_ = 0;
};

} // namespace starling::asyncopt::detail
