#pragma once

#include <asyncopt/job.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// Decides whether a failure is the point's, or that of a broken worker or an outage.
///
/// A failure is held back from the updater until its worker succeeds again, which makes it the point's. A streak makes
/// the worker a *suspect*, which is due a probe at a point that is known to work. If that fails too, the worker is
/// *down*: its streak is excused, and it gets only further probes, with exponential back-off.
template <std::copyable Held>
class failure_attribution {
public:
    /// What has been decided about failures that were held.
    struct decision {
        std::vector<Held> genuine{};
        std::vector<Held> excused{};
        std::int64_t refund = 0; ///< the excused, and those of their streak that had been held too long
    };

    /// Whether no worker's latest result is a failure.
    [[nodiscard]] bool none_failing() const { return failing_.empty(); }
    [[nodiscard]] bool holds_any() const { return !held_.empty(); }
    [[nodiscard]] bool is_down(worker_id worker) const { return down_.contains(worker); }
    [[nodiscard]] bool is_suspect(worker_id worker) const { return suspects_.contains(worker); }
    [[nodiscard]] bool being_probed(worker_id worker) const { return probed_.contains(worker); }
    [[nodiscard]] std::int64_t down() const { return std::ssize(down_); }

    /// Those that are down, and whose probes have as yet no delay to speak of.
    [[nodiscard]] bool is_newly_down(worker_id worker) const { return newly_down_.contains(worker); }
    [[nodiscard]] std::int64_t newly_down() const { return std::ssize(newly_down_); }

    /// The delays that one worker has sat out since any other job than a probe has ended.
    [[nodiscard]] double waited() const { return waited_; }

    void restart_wait() {
        waited_ = 0;
        ++wait_number_;
    }

    /// Those that are down, and to which a probe can be directed.
    [[nodiscard]] std::vector<worker_id> known_down() const {
        std::vector<worker_id> workers;
        std::ranges::set_difference(down_, unreachable_, std::back_inserter(workers));
        std::erase(workers, anonymous);
        return workers;
    }

    /// For an asker without a name, any worker's turn will do.
    [[nodiscard]] std::optional<worker_id> due_probe(worker_id asker) const {
        return due(suspects_, due_probe_, asker);
    }

    /// With all down, a probe need not reach the worker that it is for.
    [[nodiscard]] std::optional<worker_id> due_recovery(worker_id asker, bool all_down) const {
        if (asker == anonymous && all_down && probed_.empty()) return *down_.begin();
        return due(down_, due_recovery_, asker);
    }

    /// A worker whose failures may be its own: a suspect, or else the one that failed last.
    [[nodiscard]] std::optional<worker_id> likeliest_broken() const {
        if (!due_probe_.empty()) return *due_probe_.begin();
        if (held_.empty() || unreachable_.contains(held_.rbegin()->second.worker)) return std::nullopt;
        return held_.rbegin()->second.worker;
    }

    /// Notes that a probe goes out, and gives its delay in seconds.
    double send_probe(worker_id worker) {
        probed_.insert(worker);
        index(worker);
        if (!is_down(worker)) return 0;
        const int slow = tries(worker) - quick_tries;
        return slow < 0 ? 0.001 : std::min(15.0, std::ldexp(0.05, std::min(slow, 10)));
    }

    /// Counts from 0 in each spell of being down.
    [[nodiscard]] int tries(worker_id worker) const { return is_down(worker) ? failing_.at(worker).tries : 0; }

    /// A probe for this worker has come back or is lost. One that has not `reached` it is not directed there again.
    void end_probe(worker_id worker, bool reached) {
        probed_.erase(worker);
        if (!reached && failing_.contains(worker)) {
            unreachable_.insert(worker);
            suspects_.erase(worker);
        }
        index(worker);
    }

    /// Whether its own streak is far too long for chance.
    [[nodiscard]] bool overdue(worker_id worker) const {
        return failing_.contains(worker) && failing_.at(worker).streak >= 3 * long_streak();
    }

    void suspect(worker_id worker) {
        failing_.try_emplace(worker);
        suspects_.insert(worker);
        index(worker);
    }

    /// `max_hold` is the number of other successes for which a failure is held at most.
    decision succeed(worker_id worker, std::int64_t max_hold) {
        decision made;
        if (const auto own = failing_.extract(worker)) {
            take(own.mapped().serials, made.genuine);
            genuine_ += own.mapped().streak;
            for (auto* const workers : {&down_, &suspects_, &unreachable_}) workers->erase(worker);
            index(worker);
        }
        while (!held_.empty() && successes_ - held_.begin()->second.successes > max_hold) release_oldest(made);
        succeed();
        return made;
    }

    /// The same while no worker is failing.
    void succeed() {
        ++successes_;
        run_ = 0;
        restart_wait();
    }

    /// The failure of a worker that is not down.
    decision fail(worker_id worker, Held job) {
        decision made;
        streak_record& own = failing_[worker];
        own.serials.push_back(serials_);
        held_.emplace(serials_++, held_failure{std::move(job), worker, successes_});
        ++own.streak;
        ++run_;
        unreachable_.erase(worker);
        if (own.streak >= long_streak() || (run_ >= long_streak() && suspects_.empty())) suspects_.insert(worker);
        if (own.streak % (2 * longest_streak) == 0) probed_.erase(worker); // its probe may be lost
        if (own.serials.size() == most_held) take(std::exchange(own.serials, {}), made.genuine);
        index(worker);
        return made;
    }

    /// One more worker has failed at a point that is known to work. Two in short order are taken for an outage, which
    /// hits everyone: all that is held is excused, and for a round of results one failure sets a worker down.
    decision note_failed_probe(std::int64_t in_flight) {
        decision made;
        const std::optional<std::int64_t> before = std::exchange(last_failed_probe_, successes_);
        if (!before || successes_ - *before > 1 + in_flight / 2) return made;
        for (auto& [serial, one] : std::exchange(held_, {})) {
            if (--failing_.at(one.worker).streak == 0) suspects_.erase(one.worker);
            index(one.worker);
            made.excused.push_back(std::move(one.job));
            ++made.refund;
        }
        outage_until_ = successes_ + in_flight + 1;
        run_ = 0;
        return made;
    }

    [[nodiscard]] bool in_outage() const { return successes_ < outage_until_; }

    /// The worker has failed where it should not have, after waiting for `delay`.
    decision set_down(worker_id worker, double delay) {
        decision made;
        streak_record& own = failing_[worker];
        if (std::exchange(own.wait_number, wait_number_) != wait_number_) own.waited = 0;
        waited_ = std::max(waited_, own.waited += delay);
        own.tries += delay > 0 ? 1 : 0;
        unreachable_.erase(worker);
        suspects_.erase(worker);
        down_.insert(worker);
        index(worker);
        take(std::exchange(own.serials, {}), made.excused);
        made.refund = std::exchange(own.streak, 0);
        run_ = std::max<std::int64_t>(0, run_ - made.refund);
        return made;
    }

    /// For an updater that cannot go on without them. Their streaks can still be refunded.
    decision release_all() {
        decision made;
        while (!held_.empty()) release_oldest(made);
        return made;
    }

    /// Gives up all that is held, as if it had never been evaluated.
    std::vector<Held> discard() {
        std::vector<Held> jobs = release_all().genuine;
        *this = {};
        return jobs;
    }

    /// Those that were down may have been mended.
    void start_sitting() {
        for (const worker_id worker : std::exchange(down_, {})) failing_.erase(worker);
        probed_.clear();
        unreachable_.clear();
        due_recovery_.clear();
        newly_down_.clear();
        due_probe_ = suspects_;
        last_failed_probe_.reset();
        outage_until_ = 0;
        restart_wait();
    }

    template <std::invocable<Held&> Visit>
    void for_each_held(const Visit& visit) {
        for (auto& [serial, one] : held_) visit(one.job);
    }

private:
    static constexpr std::int64_t longest_streak = 32;
    static constexpr int quick_tries = 4;
    static constexpr std::size_t most_held = 1024;

    struct held_failure {
        Held job;
        worker_id worker;
        std::int64_t successes; ///< of all workers, when it came
    };

    struct streak_record {
        std::vector<std::uint64_t> serials{};
        std::int64_t streak = 0; ///< failures in a row that have been counted
        int tries = 0;
        double waited = 0;
        std::uint64_t wait_number = 0;
    };

    /// The n at which p^n = 0.02, where p is the share of points that fail.
    [[nodiscard]] std::int64_t long_streak() const {
        const double share = static_cast<double>(genuine_ + 1) / static_cast<double>(genuine_ + successes_ + 5);
        return std::llround(std::clamp(std::ceil(std::log(0.02) / std::log(share)), 3.0, double{longest_streak}));
    }

    [[nodiscard]] std::optional<worker_id> due(const std::set<worker_id>& all, const std::set<worker_id>& directable,
                                               worker_id asker) const {
        if (asker == anonymous) return directable.empty() ? std::nullopt : std::optional(*directable.begin());
        return all.contains(asker) && !being_probed(asker) ? std::optional(asker) : std::nullopt;
    }

    void index(worker_id worker) {
        const auto put = [&](std::set<worker_id>& workers, bool member) {
            member ? static_cast<void>(workers.insert(worker)) : static_cast<void>(workers.erase(worker));
        };
        const bool reachable = !unreachable_.contains(worker);
        put(due_probe_, is_suspect(worker) && reachable && !being_probed(worker));
        put(due_recovery_, is_down(worker) && reachable && !being_probed(worker));
        put(newly_down_, is_down(worker) && reachable && tries(worker) < quick_tries);
    }

    void take(const std::vector<std::uint64_t>& serials, std::vector<Held>& jobs) {
        for (const std::uint64_t serial : serials) {
            if (auto one = held_.extract(serial)) jobs.push_back(std::move(one.mapped().job));
        }
    }

    void release_oldest(decision& made) {
        made.genuine.push_back(std::move(held_.extract(held_.begin()).mapped().job));
    }

    std::map<worker_id, streak_record> failing_;
    std::map<std::uint64_t, held_failure> held_; ///< by the order of arrival
    std::set<worker_id> suspects_;
    std::set<worker_id> down_;
    std::set<worker_id> probed_;
    std::set<worker_id> unreachable_;
    // These three follow from the four above, by `index`.
    std::set<worker_id> due_probe_;
    std::set<worker_id> due_recovery_;
    std::set<worker_id> newly_down_;
    std::optional<std::int64_t> last_failed_probe_; ///< the successes then
    std::uint64_t serials_ = 0;
    std::int64_t successes_ = 0;
    std::int64_t outage_until_ = 0;
    std::int64_t genuine_ = 0;
    std::int64_t run_ = 0; ///< failures in a row, whoever's
    double waited_ = 0;
    std::uint64_t wait_number_ = 0;
};

} // namespace starling::asyncopt::detail
