#pragma once

#include <asyncopt/executors/job_source.hpp>
#include <asyncopt/job.hpp>
#include <starling/error.hpp>

#include <algorithm>
#include <chrono>
#include <concepts>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <mutex>
#include <stop_token>
#include <thread>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// Threads that each take jobs from a source, work on them and report back, with no thread in charge.
/// The source is only touched under one lock, which a worker takes once per turn.
template <job_source Source>
class worker_threads {
public:
    using jobs = std::vector<typename Source::job_type>;
    using results = std::vector<typename Source::result_type>;

    /// `halt` is signalled if an exception ends the run.
    explicit worker_threads(Source& source, std::stop_source halt = {}) : source_(&source), halt_(std::move(halt)) {}

    /// Runs `body(worker)` on `threads` threads, the caller's among them, and rethrows the first exception once all
    /// have ended. The body sets its worker up and calls `serve`.
    template <std::invocable<worker_id> Body>
    void run(int threads, const Body& body) {
        announce_workers(*source_, threads);
        shared_ = threads > 1;
        serving_ = threads;
        {
            std::vector<std::jthread> others;
            guarded([&] {
                for (worker_id worker = 1; worker < threads; ++worker) {
                    others.emplace_back([&, worker] { guarded([&] { body(worker); }); });
                }
                body(0);
            });
        }
        if (error_) std::rethrow_exception(error_);
    }

    /// Until the source is done, takes up to `most` jobs and has `work` append one result for each.
    template <std::invocable<const jobs&, results&> Work>
    void serve(worker_id worker, std::size_t most,
               Work&& work) { // NOLINT(*-missing-std-forward): it is called many times
        jobs taken;
        results finished;
        while (exchange(worker, most, taken, finished)) work(taken, finished);
    }

private:
    template <std::invocable Action>
    void guarded(const Action& action) {
        try {
            action();
        } catch (...) {
            {
                const std::scoped_lock lock(mutex_);
                if (!error_) error_ = std::current_exception();
            }
            wake_.notify_all();
            halt_.request_stop();
        }
    }

    /// Hands in `finished` and refills `taken`. False when there is no more to do.
    bool exchange(worker_id worker, std::size_t most, jobs& taken, results& finished) {
        std::unique_lock lock(mutex_, std::defer_lock);
        if (shared_) acquire(lock);
        try {
            // After another worker's exception the source is still sound, and no finished work is to be lost.
            for (std::size_t i = 0; i < taken.size() && !source_threw_; ++i)
                source_->tell(taken[i].id, std::move(finished[i]), worker);
            finished.clear();
            do {
                hand_in(taken);
                if (!take(lock, worker, most, taken)) return false;
            } while (is_delayed(taken) && !wait_out_delay(lock, taken));
            return true;
        } catch (...) {
            source_threw_ = true;
            if (!error_) error_ = std::current_exception();
            throw;
        }
    }

    static bool is_delayed(const jobs& taken) { return taken.size() == 1 && delay_of(taken.front()) > 0; }

    void hand_in(jobs& taken) {
        if (is_delayed(taken)) {
            --delayed_;
            next_round();
        } else {
            out_ -= taken.size();
        }
        if constexpr (requires { source_->recycle(std::move(taken.back().x)); }) {
            if (!taken.empty()) source_->recycle(std::move(taken.back().x));
        }
        taken.clear();
    }

    bool take(std::unique_lock<std::mutex>& lock, worker_id worker, std::size_t most, jobs& taken) {
        // A worker stays while any job is out, since its result can reopen a source that is done.
        for (std::uint64_t refused_in = 0; !error_;) {
            if (is_shut_out(*source_, worker)) return retire();
            while (taken.size() < most && !source_->done()) {
                auto job = source_->try_ask(worker);
                if (!job) break;
                taken.push_back(std::move(*job));
            }
            if (!taken.empty() || (out_ == 0 && source_->done())) break;
            if (out_ == 0 && std::exchange(refused_in, round_) != round_) pass_to_others();
            ++waiting_;
            wake_.wait(lock);
            --waiting_;
        }
        (is_delayed(taken) ? delayed_ : out_) += taken.size();
        if (!taken.empty()) next_round();
        if (waiting_ > 0) wake_.notify_one(); // who passes it on if it, too, finds work or the end
        return !taken.empty();
    }

    /// Waits for a job's delay. False, with the job given up, if the run ends first.
    bool wait_out_delay(std::unique_lock<std::mutex>& lock, const jobs& taken) {
        using seconds = std::chrono::duration<double>;
        const auto due = std::chrono::steady_clock::now() + seconds(delay_of(taken.front()));
        while (!error_ && !source_->done()) {
            const seconds left = due - std::chrono::steady_clock::now();
            if (left.count() <= 0) return true;
            if (shared_) lock.unlock();
            std::this_thread::sleep_for(std::min(left, seconds(0.02)));
            if (shared_) lock.lock();
        }
        if constexpr (requires { source_->abandon(taken.front().id); }) {
            if (!error_) source_->abandon(taken.front().id);
        }
        return false;
    }

    void next_round() {
        ++round_;
        refused_ = 0;
    }

    /// No job is out and this worker got none. One may be kept for another.
    void pass_to_others() {
        if (++refused_ == serving_) stuck();
        if (refused_ == 1) wake_.notify_all();
    }

    bool retire() {
        if (--serving_ == 0 && !source_->done()) stuck();
        next_round();
        wake_.notify_all();
        return false;
    }

    [[noreturn]] static void stuck() {
        throw error("asyncopt::thread_executor: the source is not done, has no job out and none to give");
    }

    /// A turn at the source is usually far shorter than falling asleep and being woken.
    static void acquire(std::unique_lock<std::mutex>& lock) {
        for (int attempt = 0; attempt < 8; ++attempt) {
            if (lock.try_lock()) return;
            std::this_thread::yield();
        }
        lock.lock();
    }

    Source* source_;
    std::stop_source halt_;
    std::mutex mutex_;
    std::condition_variable wake_;
    std::exception_ptr error_;
    std::size_t out_ = 0;
    std::size_t delayed_ = 0; ///< jobs of broken workers, for which nobody waits
    std::uint64_t round_ = 1; ///< counts the times that jobs went out
    int refused_ = 0;         ///< workers that got no job in this round, while none was out
    int serving_ = 0;
    int waiting_ = 0;
    bool shared_ = true;
    bool source_threw_ = false;
};

} // namespace starling::asyncopt::detail
