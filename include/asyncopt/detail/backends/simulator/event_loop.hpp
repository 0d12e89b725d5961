#pragma once

#include <asyncopt/detail/backends/simulator/event_queue.hpp>
#include <asyncopt/executors/job_source.hpp>
#include <asyncopt/executors/simulator/liars.hpp>
#include <asyncopt/executors/simulator/simulation.hpp>
#include <asyncopt/job.hpp>
#include <asyncopt/outcome.hpp>
#include <starling/error.hpp>
#include <starling/random.hpp>
#include <starling/support/require.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

struct no_watch {
    void operator()(const simulation& /*so_far*/) const {}
};

/// One run of a `simulator`, as a discrete-event simulation: virtual time jumps to the next time at which a worker
/// reports. Each report is a tell and then an ask.
template <class Settings, job_source Source, class Work>
class event_loop {
    using job_type = typename Source::job_type;
    using result_type = typename Source::result_type;
    static constexpr bool can_lie = std::same_as<result_type, outcome>;
    static constexpr bool can_lose = requires(Source& source, const job_type& job) { source.abandon(job.id); };
    static constexpr std::string_view call = "asyncopt::simulator";

public:
    event_loop(const Settings& settings, Source& source, Work& work)
        : settings_(&settings), source_(&source), work_(&work),
          random_(starling::detail::derive_seed(~settings.seed, 0)) {
        check(settings);
        announce_workers(source, settings.workers);
        assignments_.resize(static_cast<std::size_t>(settings.workers));
    }

    template <std::invocable<const simulation&> Watch>
    simulation run(Watch& watch) {
        for (worker_id worker = 0; worker < settings_->workers; ++worker) assign_job(worker);
        while (!source_->done() && has_event()) {
            const double time = events_.next_time();
            const worker_id worker = events_.next_worker();
            advance_to(std::min(time, settings_->max_time.value_or(time)));
            if (totals_.time < time) break;
            events_.pop();
            if (!events_.empty()) __builtin_prefetch(&assignment_of(events_.next_worker()));
            assignment& ended = assignment_of(worker);
            if (ended.delayed) [[unlikely]] {
                if (const auto waited = waiting_.extract(worker)) {
                    start(waited.mapped(), worker);
                    continue;
                }
                --delayed_;
            }
            ended.busy = false;
            if (ended.result) {
                report(ended.id, std::move(*ended.result), worker);
                watch(std::as_const(totals_));
            } else {
                lose(ended.id);
            }
            assign_job(worker);
            assign_idle_workers(2);
        }
        // These workers end with the run, so a later run of the same source must not wait for them.
        if constexpr (can_lose) {
            for (const assignment& left : assignments_) {
                if (left.busy) source_->abandon(left.id);
            }
        }
        return totals_;
    }

private:
    using job_id = decltype(job_type::id);

    struct assignment {
        job_id id{};
        bool busy = false;
        bool delayed = false;
        std::optional<result_type> result{}; ///< empty if it is lost
    };

    static void check(const Settings& settings) {
        using support::require;
        using support::require_between;
        require_between(call, "workers", settings.workers, 1, 10'000'000);
        support::require_setting(settings.loss >= 0 && settings.loss < 1, call, "loss", settings.loss,
                                 " is out of range; use 0 or more, below 1");
        support::require_setting(settings.timeout.value_or(1) > 0, call, "timeout", settings.timeout.value_or(1),
                                 " must be above 0");
        support::require_at_least(call, "max_time", settings.max_time.value_or(0), 0);
        support::require_at_least(call, "max_jobs", settings.max_jobs, 0);
        require(can_lose || (settings.loss == 0 && !settings.timeout), call,
                ": loss and timeout need a source with `abandon(id)`");
        require(can_lie || settings.liars.empty(), call, ": liars need a source whose results are outcomes");
        for (std::int64_t honest = settings.workers; const liars& group : settings.liars) {
            require_between(call, "liars.count", group.count, 0, honest);
            require_between(call, "liars.rate", group.rate, 0, 1);
            require_between(call, "liars.repeats", group.repeats, 0, 1000);
            honest -= group.count;
        }
        if constexpr (requires { settings.delays.check(); }) settings.delays.check();
    }

    assignment& assignment_of(worker_id worker) { return assignments_[static_cast<std::size_t>(worker)]; }
    [[nodiscard]] bool at_job_limit() const { return settings_->max_jobs > 0 && totals_.jobs >= settings_->max_jobs; }

    void advance_to(double time) {
        busy_time_ += (time - totals_.time) * static_cast<double>(events_.size());
        totals_.time = time;
        if (time > 0) totals_.busy = busy_time_ / (time * static_cast<double>(settings_->workers));
    }

    double duration_for(worker_id worker) {
        if constexpr (requires { settings_->delays(worker, random_, settings_->seed); }) {
            return static_cast<double>(settings_->delays(worker, random_, settings_->seed));
        } else {
            return static_cast<double>(settings_->delays(worker, random_));
        }
    }

    [[nodiscard]] bool maximizes() const {
        if constexpr (requires { source_->options().maximize; }) return source_->options().maximize;
        return false;
    }

    /// Gives the worker a job, or else a place at the end of the idle ones.
    bool assign_job(worker_id worker) {
        if (is_shut_out(*source_, worker)) return true;
        std::optional<job_type> job = at_job_limit() ? std::nullopt : source_->try_ask(worker);
        if (!job) {
            idle_.push_back(worker);
            return false;
        }
        const double wait = delay_of(*job);
        assignment_of(worker) = {job->id, true, wait > 0};
        ++totals_.jobs;
        if (wait > 0) {
            ++delayed_;
            waiting_.emplace(worker, std::move(*job));
            events_.push(totals_.time + wait, worker);
        } else {
            start(*job, worker);
        }
        return true;
    }

    void start(const job_type& job, worker_id worker) {
        const double delay = duration_for(worker);
        support::require(delay >= 0 && std::isfinite(delay), call, ": a delay was ", delay,
                         "; give finite times of 0 or more");
        const double limit = settings_->timeout.value_or(delay);
        const bool lost = (settings_->loss > 0 && random_.chance(settings_->loss)) || delay > limit;
        if (!lost) assignment_of(worker).result.emplace((*work_)(job, worker));
        events_.push(totals_.time + (lost ? limit : delay), worker);
    }

    /// Offers jobs to idle workers until this many have got none.
    void assign_idle_workers(std::size_t refusals) {
        while (refusals > 0 && !idle_.empty()) {
            const worker_id worker = idle_.front();
            idle_.pop_front();
            if (!assign_job(worker)) --refusals;
        }
    }

    bool has_event() {
        if (events_.size() == delayed_) assign_idle_workers(idle_.size());
        if (events_.empty() && !at_job_limit())
            throw error("asyncopt::simulator: the source is not done, has no job out and none to give");
        return !events_.empty();
    }

    void lose([[maybe_unused]] const job_id& id) {
        if constexpr (can_lose) source_->abandon(id);
        ++totals_.lost;
        // Every worker's first jobs may time out before any result comes.
        if (++lost_in_a_row_ > 100'000 + 100 * settings_->workers)
            throw error("asyncopt::simulator: no job comes back; lower loss, or raise timeout");
    }

    [[nodiscard]] const liars* group_of(worker_id worker) const {
        for (const liars& group : settings_->liars) {
            if (worker < group.count) return &group;
            worker -= group.count;
        }
        return nullptr;
    }

    // NOLINTNEXTLINE(performance-unnecessary-value-param): only where workers can lie is it copied
    void report(const job_id& id, result_type truth, worker_id worker) {
        lost_in_a_row_ = 0;
        if constexpr (can_lie) {
            const liars* const group = group_of(worker);
            if (group != nullptr && random_.chance(group->rate)) return report_lie(id, truth, worker, *group);
        }
        source_->tell(id, std::move(truth), worker);
    }

    void report_lie(job_id id, const outcome& truth, worker_id worker, const liars& group)
        requires can_lie
    {
        if (group.kind == lie::stealing) {
            source_->tell(id, truth, worker);
            const assignment& other = assignment_of(random_.below(settings_->workers));
            if (!other.busy) return;
            id = other.id;
        }
        const outcome told = falsify(truth, group.kind, maximizes() ? 1 : -1, random_);
        ++totals_.lies;
        for (int time = 0; time <= group.repeats; ++time) source_->tell(id, told, worker);
    }

    const Settings* settings_;
    Source* source_;
    Work* work_;
    random_stream random_;
    std::vector<assignment> assignments_; ///< by worker
    event_queue events_;
    std::deque<worker_id> idle_;
    std::map<worker_id, job_type> waiting_; ///< for their delays to pass
    std::size_t delayed_ = 0;               ///< those, and the same once they have started
    simulation totals_;
    double busy_time_ = 0; ///< the integral over time of the workers that are busy
    std::int64_t lost_in_a_row_ = 0;
};

} // namespace starling::asyncopt::detail
