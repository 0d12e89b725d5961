#pragma once

#include <asyncopt/job.hpp>
#include <asyncopt/outcome.hpp>
#include <starling/detail/say.hpp>

#include <cstdint>
#include <map>
#include <utility>

namespace starling::asyncopt::detail {

/// From this many failures in a row, the worker may be to blame and not the points.
inline constexpr std::int64_t long_streak = 10;

/// Tells a broken worker from a fitness that often fails: during its streak, the others mostly succeed.
class failure_streaks {
public:
    /// Whether this result is a failure of the worker, which says nothing about the point.
    bool blames(worker_id worker, const outcome& result) {
        if (!result.failed()) {
            ++lead_;
            streaks_.erase(worker);
            return false;
        }
        streak& own = streaks_.try_emplace(worker, streak{.lead_before = lead_}).first->second;
        // Only the start of a streak counts against the others, so that two broken workers do not excuse each other.
        if (++own.length <= 3) {
            --lead_;
            --own.lead_before;
        }
        if (own.length < long_streak || lead_ <= own.lead_before) return false;
        if (!std::exchange(own.noted, true)) {
            starling::detail::note("worker ", worker, " keeps failing while others succeed, so its failures no longer ",
                                   "count: ", result.cause());
        }
        return true;
    }

private:
    struct streak {
        std::int64_t length = 0;
        std::int64_t lead_before = 0;
        bool noted = false;
    };

    std::map<worker_id, streak> streaks_;
    std::int64_t lead_ = 0; ///< of successes over failures
};

} // namespace starling::asyncopt::detail
