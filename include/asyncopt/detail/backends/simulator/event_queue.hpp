#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace starling::asyncopt::detail {

/// Workers by the time of their next report; ties go in order of entry. It is a heap in which the four children of a
/// node lie together, which halves the cache misses of a binary one.
class event_queue {
public:
    static constexpr unsigned worker_bits = 24;

    [[nodiscard]] std::size_t size() const { return heap_.size(); }
    [[nodiscard]] bool empty() const { return heap_.empty(); }
    [[nodiscard]] double next_time() const { return std::bit_cast<double>(heap_.front().time); }
    [[nodiscard]] std::int64_t next_worker() const {
        return static_cast<std::int64_t>(heap_.front().tag & ((1U << worker_bits) - 1));
    }

    /// `time` is not negative, so that its bits are ordered as it is.
    void push(double time, std::int64_t worker) {
        heap_.emplace_back();
        rise(heap_.size() - 1, {std::bit_cast<std::uint64_t>(time + 0.0),
                                (entered_++ << worker_bits) | static_cast<std::uint64_t>(worker)});
    }

    /// The gap sinks to the bottom, where the last entry most likely belongs.
    void pop() {
        const event last = heap_.back();
        heap_.pop_back();
        if (heap_.empty()) return;
        std::size_t gap = 0;
        for (std::size_t child = 1; child < heap_.size(); child = 4 * gap + 1) {
            const std::size_t end = heap_.size() - 1;
            for (std::size_t next = 4 * child + 1; next < std::min(end, 4 * child + 18); next += 4)
                __builtin_prefetch(&heap_[next]);
            const std::size_t least = earlier(earlier(child, std::min(end, child + 1)),
                                              earlier(std::min(end, child + 2), std::min(end, child + 3)));
            heap_[gap] = heap_[least];
            gap = least;
        }
        rise(gap, last);
    }

private:
    struct event {
        std::uint64_t time = 0;
        std::uint64_t tag = 0; ///< the order of entry, then the worker
    };

    /// Without a branch, which would be a guess.
    static bool before(const event& a, const event& b) { return a.time < b.time + (a.tag < b.tag ? 1U : 0U); }

    [[nodiscard]] std::size_t earlier(std::size_t a, std::size_t b) const {
        return a + (b - a) * static_cast<std::size_t>(before(heap_[b], heap_[a]));
    }

    void rise(std::size_t gap, const event& entry) {
        for (; gap > 0 && before(entry, heap_[(gap - 1) / 4]); gap = (gap - 1) / 4) heap_[gap] = heap_[(gap - 1) / 4];
        heap_[gap] = entry;
    }

    std::vector<event> heap_;
    std::uint64_t entered_ = 0;
};

} // namespace starling::asyncopt::detail
