#pragma once

#include <asyncopt/detail/run/thread_fitness.hpp>
#include <asyncopt/detail/run/watchdog.hpp>
#include <asyncopt/detail/search/coded_space.hpp>
#include <asyncopt/fitness.hpp>
#include <asyncopt/job.hpp>
#include <asyncopt/outcome.hpp>
#include <starling/support/alarm_clock.hpp>
#include <starling/support/text.hpp>

#include <chrono>
#include <concepts>
#include <cstddef>
#include <optional>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// What a run's evaluators share.
struct evaluation_limits {
    watchdog* guard = nullptr; ///< null if evaluations are never stopped
    std::optional<std::chrono::duration<double>> timeout{};
    support::alarm_clock* alarms = nullptr;
};

/// A watchdog's floor: a timeout takes its place.
inline std::optional<std::chrono::duration<double>> hang_floor(std::optional<std::chrono::duration<double>> timeout,
                                                               std::chrono::duration<double> hang_after) {
    return timeout ? std::nullopt : std::optional(hang_after);
}

/// Calls one worker's fitness under the time limits. Whatever goes wrong in it becomes a failure with a cause; only
/// the cause of an `abort_run` is thrown.
template <std::semiregular Genome>
class evaluator {
public:
    using jobs = std::vector<job<Genome>>;

    /// `space` must outlive it.
    template <search_space Space>
    evaluator(thread_fitness<Genome> fitness, const evaluation_limits& limits, const Space& space, worker_id worker)
        : fitness_(std::move(fitness)), limits_(limits), context_{.worker = worker} {
        if (limits.guard == nullptr) return;
        slot_ = &limits.guard->add_slot(
            [this, &space] { return support::concat("job ", current_->id, " at ", show_point(space, current_->x)); });
        take_tokens();
    }

    evaluator(const evaluator&) = delete;
    evaluator(evaluator&&) = delete;
    evaluator& operator=(const evaluator&) = delete;
    evaluator& operator=(evaluator&&) = delete;
    ~evaluator() = default;

    [[nodiscard]] std::size_t jobs_per_call() const { return fitness_.jobs_per_call; }

    /// `finished` is empty, and gets a result for each job.
    void operator()(const jobs& taken, job_results& finished) {
        current_ = &taken.front();
        context_.job_id = current_->id;
        context_.seed = current_->seed;
        context_.site = current_->site;
        if (slot_ != nullptr) slot_->begin(current_->id, current_->patience, fitness_.can_give_up);
        try {
            limits_.timeout ? evaluate_within(*limits_.timeout, taken, finished) : evaluate(taken, finished);
        } catch (...) {
            if (slot_ != nullptr && !slot_->end(false)) slot_->collect(false);
            throw;
        }
        if (slot_ == nullptr) return;
        const std::optional<outcome>& first = finished.front();
        const bool succeeded = first && !first->failed();
        if (!slot_->end(succeeded)) [[unlikely]]
            apply_signal(slot_->collect(succeeded), finished);
    }

private:
    void take_tokens() {
        context_.stop = slot_->token();
        context_.called_off = slot_->call_off_token();
    }

    void evaluate(const jobs& taken, job_results& finished) {
        try {
            fitness_.evaluate(taken, context_, finished);
        } catch (...) {
            finished.assign(taken.size(), failure(cause_of_exception()));
        }
    }

    [[gnu::noinline]] void evaluate_within(std::chrono::duration<double> timeout, const jobs& taken,
                                           job_results& finished) {
        std::stop_source source;
        const std::stop_callback forward(slot_->token(), [&] { source.request_stop(); });
        context_.stop = source.get_token();
        const support::alarm_clock::alarm alarm(*limits_.alarms, timeout, source);
        evaluate(taken, finished);
        if (!alarm.due()) return;
        const std::string cause = finished.front().value_or(0).cause(); // what it said on giving up
        finished.assign(taken.size(), failure(support::concat("timed out after ", timeout.count(), " s",
                                                              cause.empty() ? "" : ": ", cause)));
    }

    /// A failure that follows the watchdog's signal is the fitness giving up.
    [[gnu::noinline]] void apply_signal(const watchdog::slot::ending& ended, job_results& finished) {
        if (!ended.signalled) return;
        take_tokens();
        for (auto& result : finished) {
            if (!fitness_.can_give_up || !result || !result->failed()) continue;
            if (ended.called_off) {
                result.reset();
            } else {
                result = failure(support::concat(ended.hang, ": ", result->cause()));
            }
        }
    }

    thread_fitness<Genome> fitness_;
    evaluation_limits limits_;
    context context_;
    watchdog::slot* slot_ = nullptr;
    const job<Genome>* current_ = nullptr;
};

} // namespace starling::asyncopt::detail
