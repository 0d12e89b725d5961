#pragma once

#include <asyncopt/detail/backends/nats/attendance.hpp>
#include <asyncopt/detail/backends/nats/connection.hpp>
#include <asyncopt/detail/backends/nats/folder.hpp>
#include <asyncopt/detail/backends/nats/job_board.hpp>
#include <asyncopt/detail/backends/nats/protocol.hpp>
#include <asyncopt/detail/backends/nats/streams.hpp>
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
          news_{.sitting = random_hex(8),
                .lease = settings.lease.count(),
                .problem = problem::of(settings.name, source.space())},
          board_(source, broker_, queues_, news_.problem.digest) {
        if (!lock_.held())
            throw file_error(concat(settings.folder.string(), ": another run is using this pool; wait for it to end"));
        source.name_workers([this](worker_id id) {
            const attendance::entry* const worker = workers_.find(id);
            return concat("worker ", worker != nullptr ? worker->shown.name : concat(id));
        });
    }

    void run() {
        using namespace std::chrono_literals;
        if (!open()) return;
        board_.resume();
        for (auto due = clock::now(), next_look = due + 200ms; !source_->done();) {
            const message got = next_message(reports_, 20ms);
            if (got) take(got);
            const auto now = clock::now();
            if (now >= due) {
                due = now + std::min<clock::duration>(500ms, duration_of(settings_->lease / 6));
                call_the_roll();
            }
            // A backlog of reports would make their jobs seem lost.
            if (now >= next_look + (got ? 2s : 0s) && broker_.up()) {
                queues_.mend(settings_->lease);
                board_.reconcile(workers_, settings_->deadline ? std::optional(now - duration_of(*settings_->deadline))
                                                               : std::nullopt);
                next_look = clock::now() + 1s + board_.size() * 100us;
            }
            board_.fill(wanted(), workers_);
        }
        news_.finished = source_->status().finished;
        if (news_.finished && broker_.up()) queues_.withdraw("*");
        call_the_roll();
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

    /// A job for every slot, and a few in the queue: more would be stale by the time that they are taken.
    [[nodiscard]] std::int64_t wanted() const {
        const std::int64_t slots = workers_.slots();
        return slots == 0 ? 0 : slots + 1 + slots / 8 + std::min<std::int64_t>(slots, std::llround(rate_ * 0.01));
    }

    void call_the_roll() {
        const auto now = clock::now();
        const search_status status = source_->status();
        rate_ = static_cast<double>(std::exchange(fresh_results_, 0)) /
                std::chrono::duration<double>(now - std::exchange(called_, now)).count();
        workers_.review(now - duration_of(settings_->lease));
        ++news_.number;
        if (broker_.up()) broker_.publish(news_subject, news_.write());
        if (settings_->watch)
            settings_->watch(
                {workers_.members(), status.evaluations, status.in_flight, status.audit, status.best, dropped_});
    }

    void take(const message& got) {
        const std::string_view subject = natsMsg_GetSubject(got.get());
        const char* const receipt_to = natsMsg_GetReply(got.get());
        if (!subject.starts_with(report_subjects) || receipt_to == nullptr) return; // the broker's own notices
        if (std::int64_t* const count = judge(subject.substr(report_subjects.size()), text_of(got))) ++*count;
        broker_.publish(receipt_to, "+ACK");
    }

    /// Gives the count that a dropped report adds to. Nobody is blamed for one: any worker can have the broker write
    /// under another's subject.
    std::int64_t* judge(std::string_view sender, std::string_view text) {
        if (text.size() > longest_report) return &dropped_.oversized;
        attendance::entry* const worker = workers_.find(support::parse_number<worker_id>(sender).value_or(anonymous));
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
                require(kind == "here" && slots >= 0 && slots <= most_slots, "no report");
            }
        } catch (const argument_error&) {
            return &dropped_.malformed;
        }
        if (worker->shown.revoked || is_shut_out(*worker)) return &dropped_.refused;
        return kind == "result" ? hear_result(*worker, std::string(name), *body)
                                : hear_presence(*worker, name, number, slots);
    }

    bool is_shut_out(attendance::entry& worker) {
        if (worker.shown.shut_out || !source_->shut_out(worker.shown.id)) return worker.shown.shut_out;
        workers_.set_slots(worker, 0);
        news_.shut_out.push_back(worker.shown.id);
        news_.number += 1;
        broker_.publish(news_subject, news_.write());
        return worker.shown.shut_out = true;
    }

    std::int64_t* hear_result(attendance::entry& worker, const std::string& tag, std::string_view result) {
        const std::optional<std::uint64_t> id = board_.find(tag);
        if (!id) return &dropped_.repeated;
        if (result == given_up) {
            support::note("a job is given up, since ", most_deliveries, " workers have left with it");
            source_->abandon(*id);
            board_.close(tag, false);
            return nullptr;
        }
        const std::optional<receipt> answer = source_->tell(*id, result, worker.shown.id);
        if (!answer) return &dropped_.malformed;
        if (answer != receipt::accepted) source_->abandon(*id);
        board_.close(tag, !result.starts_with("failed"));
        ++worker.shown.results;
        worker.shown.failures += result.starts_with("failed") ? 1 : 0;
        ++fresh_results_;
        return nullptr;
    }

    /// A worker that leaves answers the same roll call once more.
    std::int64_t* hear_presence(attendance::entry& worker, std::string_view sitting, std::uint64_t number, int slots) {
        if (sitting != news_.sitting || number > news_.number || number + (slots == 0 ? 1 : 0) <= worker.roll_call)
            return &dropped_.repeated;
        worker.roll_call = number;
        worker.heard = clock::now();
        workers_.set_slots(worker, slots);
        return nullptr;
    }

    const Settings* settings_;
    text_source* source_;
    attendance workers_;
    support::file_lock lock_;
    connection broker_;
    streams queues_;
    subscription reports_ = nullptr;
    news news_;
    job_board board_;
    dropped_messages dropped_;
    clock::time_point called_;
    std::int64_t fresh_results_ = 0;
    double rate_ = 0; ///< results a second
};

} // namespace starling::asyncopt::detail::nats
