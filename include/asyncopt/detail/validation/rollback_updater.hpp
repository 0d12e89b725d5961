#pragma once

#include <asyncopt/detail/search/updater_adapter.hpp>
#include <asyncopt/observation.hpp>
#include <asyncopt/score.hpp>
#include <asyncopt/updaters/updater.hpp>
#include <starling/random.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <iterator>
#include <optional>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// An `updater_adapter` whose recent results can be corrected or taken back, by checkpoint and replay.
///
/// It logs every call, in segments that each begin with a copy of the state. After a correction the log is replayed
/// from the segment that holds it. Asks are replayed too, with the random numbers that they had, since updaters start
/// their runs there. Their points are dropped: points bred from a retracted result are kept as they were sent, since
/// their own values are true.
template <class Domain, std::copy_constructible State>
class rollback_updater {
    using inner = updater_adapter<Domain, State>;
    using genome = typename Domain::genome_type;

public:
    using memo = typename inner::memo;

    explicit rollback_updater(State started) : live_(std::in_place, std::move(started)) {}

    /// Starts the log, unless the updater can retract by itself. `blank` is a genome to ask into.
    void start_log(genome blank) {
        scratch_ = std::move(blank);
        if (!live().retracts()) segments_.push_back({live(), 0, {}});
    }

    [[nodiscard]] const inner& live() const { return *live_; } // NOLINT(bugprone-unchecked-optional-access)
    [[nodiscard]] bool ready() const { return live().ready(); }
    [[nodiscard]] auto estimate() const { return live().estimate(); }

    /// The place in the log that the next call takes.
    [[nodiscard]] std::uint64_t position() const { return position_; }

    memo ask(genome& x, random_stream& random) {
        if (logs()) log({.kind = call::ask, .random = random});
        return state().ask(x, random);
    }

    void tell(const genome& x, const observation& result, const memo& job) {
        if (logs()) log({call::tell, false, x, job, result});
        state().tell(x, result, job);
    }

    void adopt(const genome& x, const observation& result) {
        if (logs()) log({call::adopt, false, x, {}, result});
        state().adopt(x, result);
    }

    void forget(const memo& job) {
        if (logs()) log({.kind = call::tell, .withdrawn = true, .job = job});
        state().forget(job);
    }

    void retract(const genome& x, const observation& result, const memo* job) { state().retract(x, result, job); }

    /// Changes the result at `place`, or takes it back if it is null. It takes effect in `catch_up`.
    void amend(std::uint64_t place, const observation* result) {
        log_segment& holder = *segment_at(place);
        event& told = holder.events[static_cast<std::size_t>(place - holder.first)];
        told.withdrawn = result == nullptr;
        told.result = result != nullptr ? *result : observation{};
        stale_from_ = std::min(stale_from_.value_or(place), place);
    }

    /// Applies the amendments, and drops what is before `oldest`, the first place that may still be amended.
    /// `span` is about the number of calls that the log has to hold.
    ///
    /// A flood of lies must not make the search quadratic, so replay is rate-limited by a token bucket: each call
    /// earns the replay of eight. While it is empty, amendments are gathered.
    void catch_up(std::uint64_t oldest, std::int64_t span) {
        if (!logs()) return;
        debt_ = std::max<std::int64_t>(0, debt_ - 8 * std::exchange(logged_, 0));
        if (stale_from_ && debt_ <= 8 * span) play_from(segment_at(*stale_from_));
        oldest = std::min(oldest, stale_from_.value_or(oldest));
        while (segments_.size() > 1 && segments_[1].first <= oldest) segments_.pop_front();
        if (std::ssize(segments_.back().events) >= span / 16) segments_.push_back({live(), position_, {}});
    }

private:
    enum class call : std::uint8_t { ask, tell, adopt };

    struct event {
        call kind = call::ask;
        bool withdrawn = false;
        genome x{};
        memo job{};
        observation result{};
        random_stream random{0};
    };

    struct log_segment {
        std::optional<inner> checkpoint; ///< optional, since a state need not be assignable
        std::uint64_t first = 0;
        std::vector<event> events;
    };

    using segment_iterator = typename std::deque<log_segment>::iterator;

    inner& state() { return *live_; } // NOLINT(bugprone-unchecked-optional-access)
    [[nodiscard]] bool logs() const { return !segments_.empty(); }

    void log(event made) {
        segments_.back().events.push_back(std::move(made));
        ++position_;
        ++logged_;
    }

    segment_iterator segment_at(std::uint64_t place) {
        return std::prev(std::ranges::upper_bound(segments_, place, {}, &log_segment::first));
    }

    void play_from(const segment_iterator& first) {
        live_.emplace(first->checkpoint.value()); // NOLINT(bugprone-unchecked-optional-access)
        for (auto next = first; next != segments_.end(); ++next) {
            if (next != first) next->checkpoint.emplace(live());
            for (const event& made : next->events) play(made);
            debt_ += std::ssize(next->events);
        }
        stale_from_.reset();
    }

    void play(const event& made) {
        if (made.kind == call::ask) {
            random_stream random = made.random;
            if (ready()) state().ask(scratch_, random);
        } else if (made.withdrawn) {
            if (made.kind == call::tell) state().forget(made.job);
        } else if (made.kind == call::tell) {
            state().tell(made.x, made.result, made.job);
        } else {
            state().adopt(made.x, made.result);
        }
    }

    std::optional<inner> live_; ///< never empty
    std::deque<log_segment> segments_;
    genome scratch_{};
    std::optional<std::uint64_t> stale_from_;
    std::uint64_t position_ = 0;
    std::int64_t logged_ = 0; ///< since the last `catch_up`
    std::int64_t debt_ = 0;   ///< calls played again and not yet paid for
};

} // namespace starling::asyncopt::detail
