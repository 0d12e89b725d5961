#pragma once

#include <starling/support/memory.hpp>
#include <starling/support/parallel.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

#ifdef _OPENMP
#include <omp.h>
#endif

namespace starling::detail {

/// Affinity scheduling of a loop that is run again and again. Each thread works through the same range every time, so
/// that its data stays in that core's cache, and then steals pieces from the others' ranges.
class affinity_schedule {
public:
    /// What one thread takes its pieces from.
    class cursor {
    public:
        explicit cursor(affinity_schedule& schedule) : schedule_(&schedule) {
#ifdef _OPENMP
            if (schedule.ranges_.size() > 1) thread_ = static_cast<std::size_t>(omp_get_thread_num());
#endif
        }

        [[nodiscard]] std::size_t thread() const { return thread_; }

        bool take(support::piece& next) {
            for (auto& all = schedule_->ranges_; emptied_ < all.size(); ++emptied_) {
                range& one = all[(thread_ + emptied_) % all.size()];
                if (!one.queue || !one.queue->take(next)) continue;
                next.begin += one.first;
                next.end += one.first;
                return true;
            }
            return false;
        }

    private:
        affinity_schedule* schedule_;
        std::size_t thread_ = 0;
        std::size_t emptied_ = 0;
    };

    affinity_schedule(std::size_t size, std::size_t threads) : ranges_(threads) {
        for (std::size_t i = 0; i < threads; ++i) {
            const std::size_t first = size * i / threads;
            const std::size_t length = size * (i + 1) / threads - first;
            ranges_[i].first = first;
            ranges_[i].queue.emplace(length, std::max<std::size_t>(1, threads > 1 ? length / 16 : length));
        }
    }

private:
    struct alignas(support::cache_line) range {
        std::size_t first = 0;
        std::optional<support::piece_queue> queue;
    };

    std::vector<range> ranges_;
};

} // namespace starling::detail
