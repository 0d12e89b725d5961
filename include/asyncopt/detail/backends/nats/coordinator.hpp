#pragma once

#include <asyncopt/detail/backends/nats/connection.hpp>
#include <asyncopt/detail/backends/nats/folder.hpp>
#include <asyncopt/detail/backends/nats/job_publisher.hpp>
#include <asyncopt/detail/backends/nats/protocol.hpp>
#include <asyncopt/detail/backends/nats/streams.hpp>
#include <asyncopt/detail/backends/nats/worker_registry.hpp>
#include <asyncopt/detail/backends/remote/text_source.hpp>
#include <asyncopt/detail/backends/remote/wire.hpp>
#include <asyncopt/job.hpp>
#include <asyncopt/pool_status.hpp>
#include <starling/error.hpp>
#include <starling/support/file_lock.hpp>
#include <starling/support/notes.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <utility>

namespace starling::asyncopt::detail::nats {

/// Serves a search to a pool's workers. A report is acknowledged only once the source, and so its journal, has it.
template <class Settings>
class coordinator {
public:
    coordinator(const Settings& settings, text_source& source)
        : settings_(&settings), source_(&source), workers_(settings.folder),
          lock_(settings.folder / "coordinator.lock", support::file_lock::manner::try_once),
          broker_(folder(settings.folder).credentials_of(credentials::coordinator)), queues_(broker_),
          heartbeat_{.coordinator_id = random_hex(8),
                     .lease = settings.lease.count(),
                     .problem = problem::of(settings.name, source.space())},
          publisher_(source, broker_, queues_, heartbeat_.problem.digest) {
        if (!lock_.held())
            throw file_error(concat(settings.folder.string(), ": another run is using this pool; wait for it to end"));
        source.name_workers([this](worker_id id) {
            const worker_registry::entry* const worker = workers_.find(id);
            return concat("worker ", worker != nullptr ? worker->status.name : concat(id));
        });
    }

    void run() {
        using namespace std::chrono_literals;
        if (!open()) return;
        publisher_.resume();
        for (auto due = clock::now(), next_reconciliation = due + 200ms; !source_->done();) {
            const message got = next_message(reports_, 20ms);
            if (got) receive(got);
            const auto now = clock::now();
            if (now >= due) {
                due = now + std::min<clock::duration>(500ms, duration_of(settings_->lease / 6));
                send_heartbeat();
            }
            // A backlog of reports would make their jobs seem lost.
            if (now >= next_reconciliation + (got ? 2s : 0s) && broker_.up()) {
                queues_.repair(settings_->lease);
                publisher_.reconcile(workers_, settings_->deadline
                                                   ? std::optional(now - duration_of(*settings_->deadline))
                                                   : std::nullopt);
                next_reconciliation = clock::now() + 1s + publisher_.size() * 100us;
            }
            publisher_.fill(jobs_wanted(), workers_);
        }
        heartbeat_.finished = source_->status().finished;
        if (heartbeat_.finished && broker_.up()) queues_.withdraw("*");
        send_heartbeat();
        natsConnection_FlushTimeout(broker_.get(), 2000);
    }

private:
    static clock::duration duration_of(std::chrono::duration<double> time) {
        return std::chrono::duration_cast<clock::duration>(time);
    }

    bool open() {
        const auto wait = [&] {
            std::this_thread::sleep_for(std::chrono::milliseconds(300));
            return !source_->done();
        };
        while (!broker_.connect()) {
            if (!wait()) return false;
        }
        reports_ = broker_.subscribe(queues_.inbox());
        for (int tries = 1; !(broker_.up() && queues_.set_up(settings_->lease)); ++tries) {
            if (tries == 5) support::say("the broker cannot make its queues; see its log. Trying again");
            if (!wait()) return false;
        }
        return true;
    }

    /// How many jobs to keep open: one for every slot, and 1 + slots / 8 and 10 ms of results in the queue. More would
    /// be stale by the time that they are taken.
    [[nodiscard]] std::int64_t jobs_wanted() const {
        const std::int64_t slots = workers_.slots();
        return slots == 0 ? 0 : slots + 1 + slots / 8 + std::min<std::int64_t>(slots, std::llround(rate_ * 0.01));
    }

    void send_heartbeat() {
        const auto now = clock::now();
        const search_status status = source_->status();
        rate_ = static_cast<double>(std::exchange(results_since_heartbeat_, 0)) /
                std::chrono::duration<double>(now - std::exchange(last_heartbeat_, now)).count();
        workers_.refresh(now - duration_of(settings_->lease));
        ++heartbeat_.number;
        if (broker_.up()) broker_.publish(heartbeat_subject, heartbeat_.write());
        if (settings_->watch)
            settings_->watch(
                {workers_.members(), status.evaluations, status.in_flight, status.audit, status.best, dropped_});
    }

    void receive(const message& got) {
        const std::string_view subject = natsMsg_GetSubject(got.get());
        const char* const ack_subject = natsMsg_GetReply(got.get());
        if (!subject.starts_with(report_subjects) || ack_subject == nullptr) return; // the broker's own notices
        if (std::int64_t* const count = handle_report(subject.substr(report_subjects.size()), text_of(got))) ++*count;
        broker_.publish(ack_subject, "+ACK");
    }

    /// Checks a report and acts on it. If it is dropped, gives the count that this adds to. Nobody is blamed for one:
    /// any worker can have the broker write under another's subject.
    std::int64_t* handle_report(std::string_view sender, std::string_view text) {
        if (text.size() > longest_report) return &dropped_.oversized;
        worker_registry::entry* const worker =
            workers_.find(support::parse_number<worker_id>(sender).value_or(anonymous));
        if (worker == nullptr) return &dropped_.malformed;
        std::optional<std::string_view> body;
        std::string_view kind;
        std::string_view name;
        std::uint64_t number = 0;
        int slots = 0;
        try {
            body = read_report(worker->key, text);
            if (!body && dropped_.forged == 0)
                support::note("a report as worker ", sender, " is wrongly signed; its key may be damaged");
            if (!body) return &dropped_.forged;
            kind = take_word(*body);
            name = take_word(*body);
            if (kind != "result") {
                number = take_number<std::uint64_t>(*body);
                slots = take_number<int>(*body);
                require(kind == "here" && slots >= 0 && slots <= max_slots, "no report");
            }
        } catch (const argument_error&) {
            return &dropped_.malformed;
        }
        if (worker->status.revoked || is_shut_out(*worker)) return &dropped_.refused;
        return kind == "result" ? handle_result(*worker, std::string(name), *body)
                                : handle_presence(*worker, name, number, slots);
    }

    bool is_shut_out(worker_registry::entry& worker) {
        if (worker.status.shut_out || !source_->shut_out(worker.status.id)) return worker.status.shut_out;
        workers_.set_slots(worker, 0);
        heartbeat_.shut_out.push_back(worker.status.id);
        heartbeat_.number += 1;
        broker_.publish(heartbeat_subject, heartbeat_.write());
        return worker.status.shut_out = true;
    }

    std::int64_t* handle_result(worker_registry::entry& worker, const std::string& tag, std::string_view result) {
        const std::optional<std::uint64_t> id = publisher_.find(tag);
        if (!id) return &dropped_.repeated;
        if (result == given_up) {
            support::note("a job is given up, since ", max_deliveries, " workers have left with it");
            source_->abandon(*id);
            publisher_.close(tag, false);
            return nullptr;
        }
        const std::optional<receipt> answer = source_->tell(*id, result, worker.status.id);
        if (!answer) return &dropped_.malformed;
        if (answer != receipt::accepted) source_->abandon(*id);
        publisher_.close(tag, !result.starts_with("failed"));
        ++worker.status.results;
        worker.status.failures += result.starts_with("failed") ? 1 : 0;
        ++results_since_heartbeat_;
        return nullptr;
    }

    /// A worker that leaves answers the same heartbeat once more.
    std::int64_t* handle_presence(worker_registry::entry& worker, std::string_view coordinator_id, std::uint64_t number,
                                  int slots) {
        if (coordinator_id != heartbeat_.coordinator_id || number > heartbeat_.number ||
            number + (slots == 0 ? 1 : 0) <= worker.answered_heartbeat)
            return &dropped_.repeated;
        worker.answered_heartbeat = number;
        worker.last_seen = clock::now();
        workers_.set_slots(worker, slots);
        return nullptr;
    }

    const Settings* settings_;
    text_source* source_;
    worker_registry workers_;
    support::file_lock lock_;
    connection broker_;
    streams queues_;
    subscription reports_ = nullptr;
    heartbeat heartbeat_;
    job_publisher publisher_;
    dropped_messages dropped_;
    clock::time_point last_heartbeat_;
    std::int64_t results_since_heartbeat_ = 0;
    double rate_ = 0; ///< results a second
};

} // namespace starling::asyncopt::detail::nats
