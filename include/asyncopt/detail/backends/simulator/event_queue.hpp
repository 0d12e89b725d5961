#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace starling::asyncopt::detail {

/// Workers by the time of their next report; ties go in order of entry. It is a 4-ary heap: the children of a node lie
/// together, which halves the cache misses of a binary one.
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
        sift_up(heap_.size() - 1, {std::bit_cast<std::uint64_t>(time + 0.0),
                                   (entered_++ << worker_bits) | static_cast<std::uint64_t>(worker)});
    }

    /// Bottom-up deletion: the hole sinks to a leaf, where the last entry most likely belongs, and that entry is sifted
    /// up.
    void pop() {
        const event last = heap_.back();
        heap_.pop_back();
        if (heap_.empty()) return;
        std::size_t hole = 0;
        for (std::size_t child = 1; child < heap_.size(); child = 4 * hole + 1) {
            const std::size_t end = heap_.size() - 1;
            for (std::size_t next = 4 * child + 1; next < std::min(end, 4 * child + 18); next += 4)
                __builtin_prefetch(&heap_[next]);
            const std::size_t least = earlier(earlier(child, std::min(end, child + 1)),
                                              earlier(std::min(end, child + 2), std::min(end, child + 3)));
            heap_[hole] = heap_[least];
            hole = least;
        }
        sift_up(hole, last);
    }

private:
    struct event {
        std::uint64_t time = 0;
        std::uint64_t tag = 0; ///< the order of entry, then the worker
    };

    /// Orders by (time, tag) without a branch, which would be mispredicted half of the time.
    static bool before(const event& a, const event& b) { return a.time < b.time + (a.tag < b.tag ? 1U : 0U); }

    [[nodiscard]] std::size_t earlier(std::size_t a, std::size_t b) const {
        return a + (b - a) * static_cast<std::size_t>(before(heap_[b], heap_[a]));
    }

    void sift_up(std::size_t hole, const event& entry) {
        for (; hole > 0 && before(entry, heap_[(hole - 1) / 4]); hole = (hole - 1) / 4)
            heap_[hole] = heap_[(hole - 1) / 4];
        heap_[hole] = entry;
    }

    std::vector<event> heap_;
    std::uint64_t entered_ = 0;
};

} // namespace starling::asyncopt::detail
