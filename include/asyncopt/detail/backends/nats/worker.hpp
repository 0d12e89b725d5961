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

/// One member of a pool. Each of its threads takes a job from the queue at a time. The calling thread answers the roll
/// call, and keeps the broker from giving those jobs to another.
class worker {
public:
    worker(credentials own, problem task, int threads)
        : broker_(std::move(own), halt_.get_token()), task_(std::move(task)), threads_(threads) {}

    [[nodiscard]] std::stop_source& halt() { return halt_; }

    /// `make(thread)` gives a thread's work. Gives the number of results that were reported.
    std::int64_t run(const std::function<text_work(int)>& make) {
        while (!broker_.connect()) {
            if (!pause(0.5)) return 0;
        }
        subscription roll_calls = broker_.subscribe(news_subject);
        std::vector<std::jthread> hands;
        guarded([&] {
            for (const auto start = clock::now(); !halt_.stop_requested();) {
                if (const message got = next_message(roll_calls, std::chrono::milliseconds(100))) hear(text_of(got));
                if (!broker_.up()) continue;
                if (!latest_ && clock::now() > start + std::chrono::seconds(3) && !std::exchange(said_waiting_, true))
                    support::say("waiting for a run to be served");
                for (int thread = 0; latest_ && std::ssize(hands) < threads_; ++thread)
                    hands.emplace_back([&, thread] { guarded([&] { serve(make(thread)); }); });
                extend_leases();
            }
        });
        hands.clear();
        if (latest_ && !latest_->finished) answer(*latest_, 0);
        natsConnection_FlushTimeout(broker_.get(), 500);
        if (error_) std::rethrow_exception(error_);
        return reported_;
    }

private:
    using clock = std::chrono::steady_clock;

    bool pause(double seconds) {
        return starling::detail::pause(std::chrono::duration<double>(seconds), halt_.get_token());
    }
    [[nodiscard]] std::string report_subject() const { return concat(report_subjects, broker_.own().worker); }

    void guarded(const std::function<void()>& action) {
        try {
            action();
        } catch (...) {
            const std::scoped_lock lock(mutex_);
            if (!error_) error_ = std::current_exception();
        }
        halt_.request_stop();
    }

    void hear(std::string_view text) {
        news got;
        try {
            got = news::read(text);
        } catch (const argument_error&) {
            return; // another worker can have the broker write here
        }
        if (got.version != protocol_version)
            throw error(concat("the pool speaks protocol ", got.version, " and this worker ", protocol_version,
                               "; use the same release of Starling"));
        if (got.problem.digest != task_.digest)
            throw error(concat("the pool works on another problem: ", got.problem.excerpt, ". This worker's is ",
                               task_.excerpt));
        if (std::ranges::count(got.shut_out, broker_.own().worker) > 0)
            throw error("this worker has been shut out: other workers have contradicted its results too often");
        const bool due = !latest_ || latest_->sitting != got.sitting || seconds_since(answered_) > got.lease / 4;
        if (got.finished) halt_.request_stop();
        if (due && !got.finished) answer(got, threads_);
        latest_ = std::move(got);
    }

    static double seconds_since(clock::time_point then) {
        return std::chrono::duration<double>(clock::now() - then).count();
    }

    void answer(const news& call, int slots) {
        broker_.publish(report_subject(),
                        write_report(broker_.own().key, concat("here ", call.sitting, " ", call.number, " ", slots)));
        answered_ = clock::now();
    }

    void extend_leases() {
        if (!latest_ || seconds_since(extended_) < latest_->lease / 4) return;
        extended_ = clock::now();
        const std::scoped_lock lock(mutex_);
        for (const std::string& receipt_to : held_) broker_.publish(receipt_to, "+WPI");
    }

    void serve(const text_work& work) {
        pull_consumer queue(broker_);
        while (!halt_.stop_requested()) {
            const message got = queue.next(halt_.get_token());
            if (!got) continue;
            const std::string receipt_to = natsMsg_GetReply(got.get());
            hold(receipt_to, true);
            broker_.publish(receipt_to, handle(got, work));
            hold(receipt_to, false);
        }
    }

    void hold(const std::string& receipt_to, bool held) {
        const std::scoped_lock lock(mutex_);
        held ? static_cast<void>(held_.insert(receipt_to)) : static_cast<void>(held_.erase(receipt_to));
    }

    /// Gives the acknowledgement for the broker. The job leaves the queue only once the broker has stored its result.
    std::string handle(const message& sent, const text_work& work) {
        constexpr std::string_view done = "+ACK";
        std::string body;
        try {
            const order got = order::read(text_of(sent));
            if (got.problem != task_.digest) return std::string(done);
            if (std::ranges::count(got.barred, broker_.own().worker) > 0) return R"(-NAK {"delay": 20000000})";
            if (halt_.stop_requested()) return "-NAK";
            // Barred workers pass a check around, so its count of deliveries says nothing.
            const bool deadly = got.barred.empty() && deliveries_of(sent) > most_deliveries;
            const std::optional<std::string> result = deadly ? std::string(given_up) : work(got.job);
            if (!result) return "-NAK";
            const bool fits = result->size() + 200 <= longest_report;
            body = concat("result ", got.tag(), " ", fits ? *result : "failed the result is over the limit of 64 KB");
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

    std::stop_source halt_;
    connection broker_;
    problem task_;
    int threads_;
    std::optional<news> latest_;
    clock::time_point answered_;
    clock::time_point extended_;
    bool said_waiting_ = false;
    std::atomic<std::int64_t> reported_ = 0;
    std::mutex mutex_;
    std::set<std::string> held_; ///< the subjects that acknowledge the jobs in hand
    std::exception_ptr error_;
};

} // namespace starling::asyncopt::detail::nats
