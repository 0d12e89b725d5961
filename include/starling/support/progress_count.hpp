#pragma once

#include <starling/support/progress_line.hpp>
#include <starling/support/text.hpp>

#include <atomic>
#include <chrono>
#include <cstddef>
#include <optional>
#include <string_view>

namespace starling::support {

/// Shows how much of a known amount of work is done, if that is wanted and takes more than a second.
class progress_count {
public:
    progress_count(bool wanted, std::string_view activity, std::size_t total) {
        if (!wanted || total == 0) return;
        const auto describe = [this, activity, total] {
            const std::size_t done = done_.load();
            return progress_state{concat(activity, ": ", done, " of ", total, " (", done * 100 / total, "%)"), done,
                                  total};
        };
        line_.emplace(describe, std::chrono::seconds(1));
    }

    /// May be called from any thread.
    void add(std::size_t done) { done_.fetch_add(done, std::memory_order_relaxed); }

private:
    std::atomic<std::size_t> done_ = 0;
    std::optional<progress_line> line_;
};

} // namespace starling::support
