#pragma once

#include <asyncopt/detail/search/failures/hangs.hpp>
#include <starling/detail/os/pause.hpp>
#include <starling/support/notes.hpp>
#include <starling/support/text.hpp>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <deque>
#include <functional>
#include <limits>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// Signals the stop tokens of a process's evaluations: when they are no longer wanted, and when they seem to hang.
///
/// The limit is max(floor, 10 x the slowest success) x 4^patience. Before any success it is the floor times 1, 2, 4,
/// 64, 1024 in turn, since all jobs may be slow. Time is counted in ticks of its own thread, so an evaluation
/// reads no clock, and time for which the process is suspended does not count.
class watchdog {
public:
    /// One thread's evaluation.
    class slot {
    public:
        /// `describe` names the job that is under way.
        explicit slot(watchdog& owner, std::function<std::string()> describe)
            : owner_(&owner), describe_(std::move(describe)) {}

        [[nodiscard]] std::stop_token token() const { return source_.get_token(); }
        [[nodiscard]] std::stop_token call_off_token() const { return call_off_source_.get_token(); }

        /// Only a fitness that `listens` to its token is worth calling off.
        void begin(std::uint64_t job, int patience, bool listens) {
            job_ = job;
            patience_ = patience;
            turn_ += 2;
            state_.store(turn_, listens ? std::memory_order_seq_cst : std::memory_order_release);
            if (listens && job < owner_->unwanted_below_) call_off();
        }

        struct ending {
            bool signalled = false; ///< the tokens are spent; take new ones
            bool called_off = false;
            std::string hang{}; ///< the start of the cause, if it was stopped as hanging
        };

        /// False if another thread has looked at this job; `collect` must then follow.
        bool end(bool succeeded) {
            const bool touched = state_.exchange(0) != turn_;
            if (succeeded && !owner_->any_success_.load(std::memory_order_relaxed)) owner_->any_success_ = true;
            return !touched;
        }

        ending collect(bool succeeded) {
            const std::scoped_lock lock(mutex_);
            if (succeeded && seen_ == turn_) owner_->note_success(age_);
            if (source_.stop_requested()) source_ = {};
            if (call_off_source_.stop_requested()) call_off_source_ = {};
            return std::exchange(ending_, {});
        }

    private:
        friend class watchdog;

        /// Makes `end` wait for the lock, which the caller holds. Gives the turn, or 0 if no job is under way.
        std::uint64_t pin() {
            std::uint64_t state = state_.load();
            return state != 0 && state_.compare_exchange_strong(state, state | 1U) ? state & ~std::uint64_t{1} : 0;
        }

        void call_off() {
            const std::scoped_lock lock(mutex_);
            if (pin() == 0 || job_ >= owner_->unwanted_below_) return;
            ending_.signalled = ending_.called_off = true;
            call_off_source_.request_stop();
            source_.request_stop();
        }

        /// Adds to `notes` what the user is to hear.
        void tick(double seconds, std::vector<std::string>& notes) {
            const std::scoped_lock lock(mutex_);
            const std::uint64_t turn = pin();
            if (turn == 0) return;
            if (std::exchange(seen_, turn) != turn) {
                age_ = 0;
                round_ = owner_->round_;
            } else {
                age_ += seconds;
            }
            if (ending_.signalled || age_ < owner_->limit(patience_, round_)) return;
            ending_ = {true, false, owner_->hang_cause(age_, round_)};
            if (owner_->may_say()) notes.push_back(support::concat(describe_(), " is told to stop: ", ending_.hang));
            source_.request_stop();
        }

        watchdog* owner_;
        std::function<std::string()> describe_;
        std::atomic<std::uint64_t> state_ = 0; ///< the turn, plus 1 once another thread has looked; 0 between jobs
        std::uint64_t turn_ = 0;
        std::uint64_t job_ = 0;
        int patience_ = 0;

        std::mutex mutex_; ///< for the rest
        std::stop_source source_;
        std::stop_source call_off_source_;
        ending ending_;
        std::uint64_t seen_ = 0;
        double age_ = 0;
        int round_ = 0;
    };

    /// Once `halt` is signalled, no evaluation is wanted. Without a `floor`, none is taken to hang.
    watchdog(const std::stop_token& halt, std::optional<std::chrono::duration<double>> floor)
        : floor_(floor.value_or(std::chrono::seconds(0)).count()), forward_stop_(halt, stop_forwarder{this}) {}

    /// It lasts as long as the watchdog.
    slot& add_slot(std::function<std::string()> describe) {
        const std::scoped_lock lock(mutex_);
        if (floor_ > 0 && !thread_.joinable())
            thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
        return slots_.emplace_back(*this, std::move(describe));
    }

    /// The jobs with lower ids are no longer wanted.
    void call_off(std::uint64_t below) {
        const std::scoped_lock lock(mutex_);
        if (below <= unwanted_below_) return;
        unwanted_below_ = below;
        for (slot& one : slots_) one.call_off();
    }

    /// A job has succeeded in this time, here or elsewhere.
    void note_success(double seconds) {
        any_success_ = true;
        for (double known = slowest_; known < seconds && !slowest_.compare_exchange_weak(known, seconds);) {}
    }

private:
    static constexpr int last_round = 4;

    struct stop_forwarder {
        watchdog* owner;
        void operator()() const { owner->call_off(std::numeric_limits<std::uint64_t>::max()); }
    };

    void run(const std::stop_token& stop) {
        const std::chrono::duration<double> tick(std::clamp(floor_ / 20, 0.001, 0.5));
        while (starling::detail::pause(tick, stop)) {
            std::vector<std::string> notes;
            std::unique_lock lock(mutex_);
            for (slot& one : slots_) one.tick(tick.count(), notes);
            lock.unlock(); // a sink may stop the run, which calls the jobs off
            for (const std::string& note : notes) support::note(note);
        }
    }

    [[nodiscard]] double limit(int patience, int round) const {
        if (any_success_) return std::ldexp(std::max(floor_, 10 * slowest_), 2 * patience);
        return std::ldexp(floor_, std::max(2 * patience, round < 3 ? round : 4 * round - 6));
    }

    std::string hang_cause(double age, int round) {
        using support::concat;
        const auto text = [](double seconds) { return support::to_text(seconds, std::chars_format::general, 3); };
        const std::string after = concat(" after ", age < 100 ? text(age) : concat(std::llround(age)), " s");
        if (any_success_) return concat(hung_phrase, after, ", over ten times the slowest evaluation so far");
        round_ = std::max(round_, std::min(round + 1, last_round));
        return concat(round < last_round ? cut_short_phrase : hung_phrase, after,
                      ", before any evaluation had finished");
    }

    bool may_say() { return said_++ < 8; }

    double floor_;
    std::atomic<bool> any_success_ = false;
    std::atomic<double> slowest_ = 0;
    std::atomic<std::uint64_t> unwanted_below_ = 0;
    int round_ = 0; ///< of the limits before any success
    int said_ = 0;
    std::mutex mutex_;
    std::deque<slot> slots_;
    std::stop_callback<stop_forwarder> forward_stop_;
    std::jthread thread_;
};

} // namespace starling::asyncopt::detail
