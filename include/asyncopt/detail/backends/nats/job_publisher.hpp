#pragma once

#include <asyncopt/detail/backends/nats/connection.hpp>
#include <asyncopt/detail/backends/nats/protocol.hpp>
#include <asyncopt/detail/backends/nats/streams.hpp>
#include <asyncopt/detail/backends/nats/worker_registry.hpp>
#include <asyncopt/detail/backends/remote/text_source.hpp>
#include <asyncopt/job.hpp>
#include <starling/error.hpp>
#include <starling/support/notes.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail::nats {

/// Keeps the broker's queue in step with the jobs that are open, by periodic reconciliation.
///
/// A job is published without waiting for an answer. A comparison of both sides then repairs whatever has gone wrong: a
/// publication that was lost, a job that was acknowledged with no result, or one that is no longer wanted.
class job_publisher {
public:
    job_publisher(text_source& source, const connection& broker, const streams& queues, std::string problem)
        : source_(&source), broker_(&broker), queues_(&queues), problem_(std::move(problem)) {}

    /// Takes over the jobs that were in flight. Their results may be waiting, so they are not published yet.
    void resume() {
        for (std::int64_t left = source_->status().in_flight; left > 0; --left) {
            if (auto job = source_->try_ask(anonymous)) add(std::move(*job))->second.was_missing = true;
        }
        if (open_.empty()) queues_->withdraw("*");
    }

    /// Publishes jobs until `wanted` are open. A check that no present worker may make waits in the queue. It takes no
    /// worker's place, unless there is only one, which then could confirm nothing anyway. Nor does a probe of a broken
    /// worker.
    void fill(std::int64_t wanted, const worker_registry& workers) {
        source_empty_ = false;
        while (std::optional<text_job> probe = source_->try_probe()) publish(*add(std::move(*probe)));
        if (const auto broken = source_->broken(); !broken.empty() && !workers.any_present_except(broken)) return;
        while (size() - recoveries_ - (workers.present() > 1 ? blocked_checks_ : 0) < wanted && !source_->done()) {
            std::optional<text_job> job = source_->try_ask(anonymous);
            source_empty_ = !job;
            if (!job) return;
            auto& item = *add(std::move(*job));
            if (item.second.job.purpose == purpose::repeat && !workers.any_present_except(item.second.barred))
                item.second.barred.clear();
            publish(item);
        }
    }

    /// The id of the job with this tag, if it is open.
    [[nodiscard]] std::optional<std::uint64_t> find(const std::string& tag) const {
        const auto found = open_.find(tag);
        return found != open_.end() ? std::optional(found->second.job.id) : std::nullopt;
    }

    void close(const std::string& tag, bool succeeded) {
        const auto item = open_.find(tag);
        if (succeeded) slowest_ = std::max(slowest_.value_or(clock::duration{}), clock::now() - item->second.since);
        erase(item);
        late_rounds_ = 0;
    }

    /// Either side may be a step behind the other, so only what differs twice in a row is repaired.
    void reconcile(const worker_registry& workers, std::optional<clock::time_point> deadline) {
        std::optional<std::set<std::string>> queued = queues_->queued();
        if (!queued) return;
        const std::int64_t blocked_before = std::exchange(blocked_checks_, 0);
        const auto is_late = [&](const auto& item) { return item.second.since < deadline; };
        if (workers.present() > 0 && std::ranges::any_of(open_, is_late) && ++late_rounds_ == 10)
            throw error("jobs keep passing the deadline, and none has come back meanwhile; allow them more time");
        for (auto next = open_.begin(); next != open_.end();) {
            entry& one = next->second;
            const bool blocked = !one.barred.empty() && !workers.any_present_except(one.barred);
            if (is_late(*next) || is_straggler(one, workers) || (blocked && !can_wait(one))) {
                source_->abandon(one.job.id);
                next = erase(next);
                continue;
            }
            blocked_checks_ += blocked && one.job.purpose == purpose::check ? 1 : 0;
            const bool missing = queued->erase(next->first) == 0;
            if (std::exchange(one.was_missing, missing) && missing) publish(*next);
            ++next;
        }
        for (const std::string& tag : *queued) {
            if (unwanted_.contains(tag)) queues_->withdraw(tag);
        }
        unwanted_ = std::move(*queued);
        if (blocked_checks_ > 0 && blocked_before == 0 && workers.present() > 0)
            support::note("a check waits for a worker that has not answered it; add one");
    }

    [[nodiscard]] std::int64_t size() const { return std::ssize(open_); }

private:
    struct entry {
        text_job job;
        std::vector<worker_id> barred;
        clock::time_point since = clock::now();
        bool was_missing = false; ///< from the queue, at the last reconciliation
    };

    /// Whether a job that no present worker may take stays in the queue for one who may.
    [[nodiscard]] bool can_wait(const entry& one) const {
        if (one.job.purpose == purpose::recovery) return source_->barred(one.job.id).empty() == one.barred.empty();
        return one.job.purpose == purpose::check && source_->barred(one.job.id) == one.barred;
    }

    /// A worker that has never finished a job cannot tell a hang from a slow model. So once other workers are idle for
    /// want of a job's result, it is given up at twice the limit that they would set.
    [[nodiscard]] bool is_straggler(const entry& one, const worker_registry& workers) const {
        if (!source_empty_ || !slowest_ || workers.present() < 2 || one.job.purpose == purpose::recovery) return false;
        const auto limit = std::max<clock::duration>(std::chrono::minutes(1), 10 * *slowest_);
        return clock::now() - one.since > limit * (std::int64_t{2} << (2 * std::min(one.job.patience, 5)));
    }

    std::map<std::string, entry>::iterator erase(std::map<std::string, entry>::iterator item) {
        recoveries_ -= item->second.job.purpose == purpose::recovery ? 1 : 0;
        return open_.erase(item);
    }

    std::map<std::string, entry>::iterator add(text_job job) {
        recoveries_ += job.purpose == purpose::recovery ? 1 : 0;
        std::string tag = job_message{problem_, {}, job.text}.tag();
        std::vector<worker_id> barred = source_->barred(job.id);
        return open_.insert_or_assign(std::move(tag), entry{std::move(job), std::move(barred)}).first;
    }

    void publish(std::pair<const std::string, entry>& item) const {
        const std::string text = job_message{problem_, item.second.barred, item.second.job.text}.write();
        require(text.size() <= longest_job, "asyncopt::nats_pool: a job has ", text.size(), " bytes; the limit is ",
                longest_job);
        broker_->publish(concat(job_subjects, item.first), text);
        item.second.was_missing = false;
    }

    text_source* source_;
    const connection* broker_;
    const streams* queues_;
    std::string problem_;
    std::map<std::string, entry> open_; ///< by tag
    std::set<std::string> unwanted_;
    std::int64_t blocked_checks_ = 0; ///< those that no present worker may make
    std::int64_t recoveries_ = 0;
    std::optional<clock::duration> slowest_; ///< of the jobs that have succeeded
    bool source_empty_ = false;              ///< the source had no job for a free slot
    int late_rounds_ = 0;                    ///< reconciliations that found late jobs, since the last result
};

} // namespace starling::asyncopt::detail::nats
