#pragma once

#include <asyncopt/detail/backends/nats/connection.hpp>
#include <asyncopt/detail/backends/nats/credentials.hpp>
#include <asyncopt/detail/backends/nats/protocol.hpp>
#include <asyncopt/detail/backends/nats/pull_consumer.hpp>
#include <asyncopt/detail/backends/remote/text_fitness.hpp>
#include <asyncopt/job.hpp>
#include <starling/detail/os/pause.hpp>
#include <starling/error.hpp>
#include <starling/support/notes.hpp>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <stop_token>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail::nats {

/// One member of a pool. Each of its threads takes one job from the queue at a time. The calling thread answers
/// heartbeats, and extends the leases of those jobs so that the broker gives them to no other.
class worker {
public:
    worker(credentials own, problem own_problem, int threads)
        : broker_(std::move(own), stop_.get_token()), problem_(std::move(own_problem)), threads_(threads) {}

    [[nodiscard]] std::stop_source& stop_source() { return stop_; }

    /// `make(thread)` gives a thread's work. Gives the number of results that were reported.
    std::int64_t run(const std::function<text_work(int)>& make) {
        while (!broker_.connect()) {
            if (!pause(0.5)) return 0;
        }
        subscription heartbeats = broker_.subscribe(heartbeat_subject);
        std::vector<std::jthread> job_threads;
        run_then_stop([&] {
            for (const auto start = clock::now(); !stop_.stop_requested();) {
                if (const message got = next_message(heartbeats, std::chrono::milliseconds(100)))
                    handle_heartbeat(text_of(got));
                if (!broker_.up()) continue;
                if (!latest_ && clock::now() > start + std::chrono::seconds(3) && !std::exchange(said_waiting_, true))
                    support::say("waiting for a run to be served");
                for (int thread = 0; latest_ && std::ssize(job_threads) < threads_; ++thread)
                    job_threads.emplace_back([&, thread] { run_then_stop([&] { serve(make(thread)); }); });
                extend_leases();
            }
        });
        job_threads.clear();
        if (latest_ && !latest_->finished) report_presence(*latest_, 0);
        natsConnection_FlushTimeout(broker_.get(), 500);
        if (error_) std::rethrow_exception(error_);
        return reported_;
    }

private:
    using clock = std::chrono::steady_clock;

    bool pause(double seconds) {
        return starling::detail::pause(std::chrono::duration<double>(seconds), stop_.get_token());
    }
    [[nodiscard]] std::string report_subject() const { return concat(report_subjects, broker_.own().worker); }

    void run_then_stop(const std::function<void()>& action) {
        try {
            action();
        } catch (...) {
            const std::scoped_lock lock(mutex_);
            if (!error_) error_ = std::current_exception();
        }
        stop_.request_stop();
    }

    void handle_heartbeat(std::string_view text) {
        heartbeat got;
        try {
            got = heartbeat::read(text);
        } catch (const argument_error&) {
            return; // another worker can have the broker write here
        }
        if (!is_known(got.version))
            throw error(concat("the pool speaks protocol ", got.version, " and this worker ", protocol_version,
                               "; use the same release of Starling"));
        if (got.problem.digest != problem_.digest)
            throw error(concat("the pool works on another problem: ", got.problem.excerpt, ". This worker's is ",
                               problem_.excerpt));
        if (std::ranges::count(got.shut_out, broker_.own().worker) > 0)
            throw error("this worker has been shut out: other workers have contradicted its results too often");
        const bool due =
            !latest_ || latest_->coordinator_id != got.coordinator_id || seconds_since(answered_) > got.lease / 4;
        if (got.finished) stop_.request_stop();
        if (due && !got.finished) report_presence(got, threads_);
        latest_ = std::move(got);
    }

    static double seconds_since(clock::time_point then) {
        return std::chrono::duration<double>(clock::now() - then).count();
    }

    void report_presence(const heartbeat& latest, int slots) {
        broker_.publish(report_subject(), write_report(broker_.own().key, concat("here ", latest.coordinator_id, " ",
                                                                                 latest.number, " ", slots)));
        answered_ = clock::now();
    }

    void extend_leases() {
        if (!latest_ || seconds_since(extended_) < latest_->lease / 4) return;
        extended_ = clock::now();
        const std::scoped_lock lock(mutex_);
        for (const std::string& ack_subject : leased_) broker_.publish(ack_subject, "+WPI");
    }

    void serve(const text_work& work) {
        pull_consumer queue(broker_);
        while (!stop_.stop_requested()) {
            const message got = queue.next(stop_.get_token());
            if (!got) continue;
            const std::string ack_subject = natsMsg_GetReply(got.get());
            set_leased(ack_subject, true);
            broker_.publish(ack_subject, handle_job(got, work));
            set_leased(ack_subject, false);
        }
    }

    void set_leased(const std::string& ack_subject, bool leased) {
        const std::scoped_lock lock(mutex_);
        leased ? static_cast<void>(leased_.insert(ack_subject)) : static_cast<void>(leased_.erase(ack_subject));
    }

    /// Gives the acknowledgement for the broker. The job leaves the queue only once the broker has stored its result.
    std::string handle_job(const message& sent, const text_work& work) {
        constexpr std::string_view done = "+ACK";
        std::string body;
        try {
            const job_message got = job_message::read(text_of(sent));
            if (got.problem != problem_.digest) return std::string(done);
            if (std::ranges::count(got.barred, broker_.own().worker) > 0) return R"(-NAK {"delay": 20000000})";
            if (stop_.stop_requested()) return "-NAK";
            // Barred workers pass a check around, so its count of deliveries says nothing.
            const bool over_delivered = got.barred.empty() && deliveries_of(sent) > max_deliveries;
            const std::optional<std::string> result = over_delivered ? std::string(given_up) : work(got.job);
            if (!result) return "-NAK";
            const bool fits = result->size() + 200 <= longest_report;
            body = concat("result ", got.tag(), " ", fits ? *result : "failed the result is over the limit of 250 KB");
        } catch (const argument_error&) {
            return std::string(done);
        }
        const std::string report = write_report(broker_.own().key, body);
        while (js_Publish(nullptr, broker_.streams(), report_subject().c_str(), report.data(),
                          static_cast<int>(report.size()), nullptr, nullptr) != NATS_OK) {
            if (!pause(0.2)) return "-NAK";
        }
        ++reported_;
        return std::string(done);
    }

    std::stop_source stop_;
    connection broker_;
    problem problem_;
    int threads_;
    std::optional<heartbeat> latest_;
    clock::time_point answered_;
    clock::time_point extended_;
    bool said_waiting_ = false;
    std::atomic<std::int64_t> reported_ = 0;
    std::mutex mutex_;
    std::set<std::string> leased_; ///< the subjects that acknowledge the jobs being worked on
    std::exception_ptr error_;
};

} // namespace starling::asyncopt::detail::nats
