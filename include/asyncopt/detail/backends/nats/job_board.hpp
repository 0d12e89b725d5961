#pragma once

#include <asyncopt/detail/backends/nats/attendance.hpp>
#include <asyncopt/detail/backends/nats/connection.hpp>
#include <asyncopt/detail/backends/nats/protocol.hpp>
#include <asyncopt/detail/backends/nats/streams.hpp>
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

/// Keeps the broker's queue in step with the jobs that are open.
///
/// A job is published without waiting for an answer. A periodic comparison of both sides then mends whatever has gone
/// wrong: a publication that was lost, a job that was acknowledged with no result, or one that is no longer wanted.
class job_board {
public:
    job_board(text_source& source, const connection& broker, const streams& queues, std::string problem)
        : source_(&source), broker_(&broker), queues_(&queues), problem_(std::move(problem)) {}

    /// Takes over the jobs that were in flight. Their results may be waiting, so they are not published yet.
    void resume() {
        for (std::int64_t left = source_->status().in_flight; left > 0; --left) {
            if (auto job = source_->try_ask(anonymous)) file(std::move(*job))->second.missed = true;
        }
        if (open_.empty()) queues_->withdraw("*");
    }

    /// A check that nobody here may make waits in the queue. It takes no worker's place, unless there is only one,
    /// which then could confirm nothing anyway. Nor does a probe of a broken worker.
    void fill(std::int64_t wanted, const attendance& workers) {
        starved_ = false;
        while (std::optional<text_job> probe = source_->try_probe()) publish(*file(std::move(*probe)));
        if (const auto broken = source_->broken(); !broken.empty() && !workers.any_but(broken)) return;
        while (size() - recoveries_ - (workers.present() > 1 ? stranded_ : 0) < wanted && !source_->done()) {
            std::optional<text_job> job = source_->try_ask(anonymous);
            starved_ = !job;
            if (!job) return;
            auto& filed = *file(std::move(*job));
            if (filed.second.job.purpose == purpose::repeat && !workers.any_but(filed.second.barred))
                filed.second.barred.clear();
            publish(filed);
        }
    }

    /// The id of the job with this tag, if it is open.
    [[nodiscard]] std::optional<std::uint64_t> find(const std::string& tag) const {
        const auto found = open_.find(tag);
        return found != open_.end() ? std::optional(found->second.job.id) : std::nullopt;
    }

    void close(const std::string& tag, bool succeeded) {
        const auto filed = open_.find(tag);
        if (succeeded) slowest_ = std::max(slowest_.value_or(clock::duration{}), clock::now() - filed->second.since);
        erase(filed);
        barren_looks_ = 0;
    }

    /// Either side may be a step behind the other, so only what differs twice in a row is mended.
    void reconcile(const attendance& workers, std::optional<clock::time_point> deadline) {
        std::optional<std::set<std::string>> queued = queues_->queued();
        if (!queued) return;
        const std::int64_t stranded_before = std::exchange(stranded_, 0);
        const auto is_late = [&](const auto& filed) { return filed.second.since < deadline; };
        if (workers.present() > 0 && std::ranges::any_of(open_, is_late) && ++barren_looks_ == 10)
            throw error("jobs keep passing the deadline, and none has come back meanwhile; allow them more time");
        for (auto next = open_.begin(); next != open_.end();) {
            entry& one = next->second;
            const bool stranded = !one.barred.empty() && !workers.any_but(one.barred);
            if (is_late(*next) || holds_up_the_run(one, workers) || (stranded && !can_wait(one))) {
                source_->abandon(one.job.id);
                next = erase(next);
                continue;
            }
            stranded_ += stranded && one.job.purpose == purpose::check ? 1 : 0;
            const bool missing = queued->erase(next->first) == 0;
            if (std::exchange(one.missed, missing) && missing) publish(*next);
            ++next;
        }
        for (const std::string& tag : *queued) {
            if (unwanted_.contains(tag)) queues_->withdraw(tag);
        }
        unwanted_ = std::move(*queued);
        if (stranded_ > 0 && stranded_before == 0 && workers.present() > 0)
            support::note("a check waits for a worker that has not answered it; add one");
    }

    [[nodiscard]] std::int64_t size() const { return std::ssize(open_); }

private:
    struct entry {
        text_job job;
        std::vector<worker_id> barred;
        clock::time_point since = clock::now();
        bool missed = false; ///< in the queue, the last time
    };

    /// Whether a job that nobody here may take stays in the queue for one who may.
    [[nodiscard]] bool can_wait(const entry& one) const {
        if (one.job.purpose == purpose::recovery) return source_->barred(one.job.id).empty() == one.barred.empty();
        return one.job.purpose == purpose::check && source_->barred(one.job.id) == one.barred;
    }

    /// A worker that has never finished a job cannot tell a hang from a slow model. So once other workers are idle for
    /// want of a job's result, it is given up at twice the limit that they would set.
    [[nodiscard]] bool holds_up_the_run(const entry& one, const attendance& workers) const {
        if (!starved_ || !slowest_ || workers.present() < 2 || one.job.purpose == purpose::recovery) return false;
        const auto limit = std::max<clock::duration>(std::chrono::minutes(1), 10 * *slowest_);
        return clock::now() - one.since > limit * (std::int64_t{2} << (2 * std::min(one.job.patience, 5)));
    }

    std::map<std::string, entry>::iterator erase(std::map<std::string, entry>::iterator filed) {
        recoveries_ -= filed->second.job.purpose == purpose::recovery ? 1 : 0;
        return open_.erase(filed);
    }

    std::map<std::string, entry>::iterator file(text_job job) {
        recoveries_ += job.purpose == purpose::recovery ? 1 : 0;
        std::string tag = order{problem_, {}, job.text}.tag();
        std::vector<worker_id> barred = source_->barred(job.id);
        return open_.insert_or_assign(std::move(tag), entry{std::move(job), std::move(barred)}).first;
    }

    void publish(std::pair<const std::string, entry>& filed) const {
        const std::string text = order{problem_, filed.second.barred, filed.second.job.text}.write();
        require(text.size() <= longest_job, "asyncopt::nats_pool: a job has ", text.size(), " bytes; the limit is ",
                longest_job);
        broker_->publish(concat(job_subjects, filed.first), text);
        filed.second.missed = false;
    }

    text_source* source_;
    const connection* broker_;
    const streams* queues_;
    std::string problem_;
    std::map<std::string, entry> open_; ///< by tag
    std::set<std::string> unwanted_;
    std::int64_t stranded_ = 0; ///< checks
    std::int64_t recoveries_ = 0;
    std::optional<clock::duration> slowest_; ///< of the jobs that have succeeded
    bool starved_ = false;                   ///< the source had no job for a free slot
    int barren_looks_ = 0;                   ///< those that gave jobs up, since the last result
};

} // namespace starling::asyncopt::detail::nats
