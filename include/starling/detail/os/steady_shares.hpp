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

/// Shares out a loop that is run again and again. Each thread works through the same stretch every time, so that its
/// data stays in that core's cache, and then helps the others.
class steady_shares {
public:
    /// What one thread takes its pieces from.
    class cursor {
    public:
        explicit cursor(steady_shares& shares) : shares_(&shares) {
#ifdef _OPENMP
            if (shares.stretches_.size() > 1) thread_ = static_cast<std::size_t>(omp_get_thread_num());
#endif
        }

        [[nodiscard]] std::size_t thread() const { return thread_; }

        bool take(support::piece& next) {
            for (auto& all = shares_->stretches_; emptied_ < all.size(); ++emptied_) {
                stretch& one = all[(thread_ + emptied_) % all.size()];
                if (!one.queue || !one.queue->take(next)) continue;
                next.begin += one.first;
                next.end += one.first;
                return true;
            }
            return false;
        }

    private:
        steady_shares* shares_;
        std::size_t thread_ = 0;
        std::size_t emptied_ = 0;
    };

    steady_shares(std::size_t size, std::size_t threads) : stretches_(threads) {
        for (std::size_t i = 0; i < threads; ++i) {
            const std::size_t first = size * i / threads;
            const std::size_t length = size * (i + 1) / threads - first;
            stretches_[i].first = first;
            stretches_[i].queue.emplace(length, std::max<std::size_t>(1, threads > 1 ? length / 16 : length));
        }
    }

private:
    struct alignas(support::cache_line) stretch {
        std::size_t first = 0;
        std::optional<support::piece_queue> queue;
    };

    std::vector<stretch> stretches_;
};

} // namespace starling::detail
