#pragma once

#include <asyncopt/detail/search/search_notes.hpp>
#include <asyncopt/solution.hpp>
#include <asyncopt/spaces/space.hpp>
#include <starling/support/progress_line.hpp>
#include <starling/support/text.hpp>

#include <atomic>
#include <charconv>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

namespace starling::asyncopt::detail {

/// A run's progress line: the counts, the time, and the best with its point.
template <search_space Space>
class progress_report {
    using best_type = std::optional<solution<typename Space::genome_type>>;

public:
    /// `seconds` is called from another thread.
    progress_report(const Space& space, std::int64_t budget, std::function<double()> seconds)
        : space_(&space), budget_(budget), seconds_(std::move(seconds)), line_([this] {
              return support::progress_state{describe(), static_cast<std::size_t>(evaluations_.load()),
                                             static_cast<std::size_t>(budget_)};
          }) {}

    void show_counts(std::int64_t evaluations, std::int64_t failures, bool outage) {
        evaluations_.store(evaluations, std::memory_order_relaxed);
        failures_.store(failures, std::memory_order_relaxed);
        outage_.store(outage, std::memory_order_relaxed);
    }

    void show_best(const best_type& best) {
        const std::scoped_lock lock(mutex_);
        best_ = best;
    }

private:
    [[nodiscard]] std::string describe() {
        using support::to_text;
        std::string line = concat(evaluations_.load(), "/", budget_, " evaluations");
        if (failures_ > 0) line += concat(" (", failures_.load(), " failed)");
        line +=
            concat(", ", to_text(seconds_(), std::chars_format::fixed, 1), " s", outage_ ? ", waiting to retry" : "");
        const std::scoped_lock lock(mutex_);
        if (!best_) return line;
        return concat(line, ", best ", to_text(best_->value, std::chars_format::general, 9),
                      best_->violation > 0 ? " (infeasible)" : "", " at ", show_point(*space_, best_->x, true));
    }

    const Space* space_;
    std::int64_t budget_;
    std::function<double()> seconds_;
    std::atomic<std::int64_t> evaluations_ = 0;
    std::atomic<std::int64_t> failures_ = 0;
    std::atomic<bool> outage_ = false;
    std::mutex mutex_;
    best_type best_;
    support::progress_line line_; ///< last, since its thread reads the members above
};

} // namespace starling::asyncopt::detail
