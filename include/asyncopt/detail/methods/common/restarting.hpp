#pragma once

#include <starling/random.hpp>

#include <Eigen/Core>

#include <concepts>
#include <cstdint>
#include <optional>
#include <utility>

namespace starling::asyncopt::detail {

/// The current one of a series of runs. Results meant for any other run are dropped.
template <std::copyable Run>
class restarting {
public:
    struct memo {
        std::int64_t run = 0;
        typename Run::memo job{};
    };

    /// The run under way; null before the first and after one has finished.
    [[nodiscard]] const Run* live() const { return run_ && !run_->finished() ? &*run_ : nullptr; }
    [[nodiscard]] Run* live() { return run_ && !run_->finished() ? &*run_ : nullptr; }

    /// The latest run, finished or not.
    [[nodiscard]] const std::optional<Run>& latest() const { return run_; }
    [[nodiscard]] std::int64_t count() const { return count_; }

    /// The run that `job` belongs to, if it is still under way.
    [[nodiscard]] const Run* owner(const memo& job) const { return job.run == count_ ? live() : nullptr; }
    [[nodiscard]] Run* owner(const memo& job) { return job.run == count_ ? live() : nullptr; }

    void begin(Run next) {
        ++count_;
        run_ = std::move(next);
    }

    /// Asks the latest run; one has begun.
    template <class... More>
    memo ask(Eigen::VectorXd& x, random_stream& random, More... more) {
        return {count_, run_->ask(x, random, more...)}; // NOLINT(bugprone-unchecked-optional-access)
    }

private:
    std::optional<Run> run_;
    std::int64_t count_ = 0;
};

} // namespace starling::asyncopt::detail
