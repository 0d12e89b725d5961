#pragma once

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>
#include <stop_token>
#include <thread>
#include <utility>

namespace starling::support {

/// Signals stop sources at given times, from one thread that starts with the first alarm.
class alarm_clock {
    using clock = std::chrono::steady_clock;
    using key = std::pair<clock::time_point, std::uint64_t>;

public:
    /// Signals `source` after `delay`, unless it is destroyed first.
    class alarm {
    public:
        alarm(alarm_clock& owner, std::chrono::duration<double> delay, std::stop_source source)
            : owner_(&owner), key_(owner.add(delay, std::move(source))) {}
        alarm(const alarm&) = delete;
        alarm(alarm&&) = delete;
        alarm& operator=(const alarm&) = delete;
        alarm& operator=(alarm&&) = delete;
        ~alarm() {
            const std::scoped_lock lock(owner_->mutex_);
            owner_->alarms_.erase(key_);
        }

        [[nodiscard]] bool due() const { return clock::now() >= key_.first; }

    private:
        alarm_clock* owner_;
        key key_;
    };

private:
    key add(std::chrono::duration<double> delay, std::stop_source source) {
        const std::chrono::duration<double> longest = std::chrono::years(100); // the clock's ticks would overflow
        const std::scoped_lock lock(mutex_);
        const key added{clock::now() + std::chrono::duration_cast<clock::duration>(std::min(delay, longest)), ++count_};
        alarms_.emplace(added, std::move(source));
        if (!thread_.joinable()) thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
        if (added.first < next_look_) wake_.notify_one();
        return added;
    }

    void run(const std::stop_token& stop) {
        std::unique_lock lock(mutex_);
        while (!stop.stop_requested()) {
            next_look_ = alarms_.empty() ? clock::now() + std::chrono::hours(1) : alarms_.begin()->first.first;
            wake_.wait_until(lock, stop, next_look_, [&] { return due_before(next_look_); });
            while (due_before(clock::now())) {
                const auto ringing = alarms_.extract(alarms_.begin());
                lock.unlock(); // stop callbacks run here, and may take their time
                ringing.mapped().request_stop();
                lock.lock();
            }
        }
    }

    [[nodiscard]] bool due_before(clock::time_point time) const {
        return !alarms_.empty() && alarms_.begin()->first.first < time;
    }

    std::mutex mutex_;
    std::condition_variable_any wake_;
    std::map<key, std::stop_source> alarms_;
    clock::time_point next_look_;
    std::uint64_t count_ = 0;
    std::jthread thread_;
};

} // namespace starling::support
