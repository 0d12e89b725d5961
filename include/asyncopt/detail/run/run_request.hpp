#pragma once

#include <asyncopt/detail/backends/threads/worker_threads.hpp>
#include <asyncopt/detail/run/evaluator.hpp>
#include <asyncopt/detail/run/run_controller.hpp>
#include <asyncopt/journal.hpp>
#include <asyncopt/options.hpp>
#include <asyncopt/result.hpp>
#include <asyncopt/search_options.hpp>
#include <asyncopt/spaces/space.hpp>
#include <asyncopt/validators/validator.hpp>
#include <starling/support/alarm_clock.hpp>
#include <starling/support/require.hpp>
#include <starling/support/threads.hpp>

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <limits>
#include <mutex>
#include <string_view>

namespace starling::asyncopt::detail {

inline void check(std::string_view call, const options& settings) {
    require_between(call, "max_evaluations", settings.max_evaluations, 1, 1'000'000'000'000'000'000);
    if (const auto time = settings.max_time)
        support::require_setting(time->count() > 0, call, "max_time", time->count(), " s must be above 0");
    if (const auto time = settings.timeout)
        support::require_setting(time->count() > 0, call, "timeout", time->count(), " s must be above 0");
    if (const auto time = settings.max_outage)
        support::require_setting(time->count() >= 0, call, "max_outage", time->count(), " s must not be below 0");
    support::require_setting(settings.hang_after.count() > 0, call, "hang_after", settings.hang_after.count(),
                             " s must be above 0");
}

/// A call of `minimize` or `maximize`, less its fitness and options.
template <search_space Space, class Updater, validator Validator, class Observer>
struct run_request {
    using genome = typename Space::genome_type;

    std::string_view call;
    bool maximize = false;
    const Space* space;
    const Updater* updater;
    const Validator* validator;
    Observer* observer;

    /// Starts or resumes the search, and has `drive(source, alarms)` run it.
    template <class Drive>
    [[nodiscard]] result<genome> run(const options& settings, const Drive& drive) const {
        check(call, settings);
        const search_options limits{.max_evaluations = settings.max_evaluations,
                                    .target = settings.target,
                                    .seed = settings.seed,
                                    .stall_evaluations = settings.stall_evaluations,
                                    .max_initial_failures = settings.max_initial_failures,
                                    .noisy = settings.noisy,
                                    .maximize = maximize,
                                    .max_in_flight = std::numeric_limits<std::int64_t>::max()}; // none is lost unseen
        support::alarm_clock alarms;
        run_controller<journal<Space, Updater, Validator>, Observer> source(*space, *updater, *validator, limits,
                                                                            settings, *observer, alarms);
        if constexpr (std::same_as<genome, Eigen::VectorXd>) {
            for (const coordinates& start : settings.starts) source.suggest(start.vector());
        } else {
            require(settings.starts.empty(), call,
                    ": starts holds vectors, which this space does not search; use search::suggest");
        }
        drive(source, alarms);
        return source.finish(call);
    }
};

/// Evaluates a monitor's jobs on threads of this process.
template <class Source, class Fitness>
void run_on_threads(Source& source, Fitness& fitness, const options& settings, int threads,
                    support::alarm_clock& alarms) {
    threads = static_cast<int>(std::min<std::int64_t>(threads, settings.max_evaluations));
    worker_threads pool(source, source.halt());
    std::mutex making;
    pool.run(threads, [&](worker_id worker) {
        decltype(auto) mine = fitness_for(fitness, worker, making);
        evaluator<decltype(Source::job_type::x)> evaluate({&source.guard(), settings.timeout, &alarms}, source.space(),
                                                          worker);
        pool.serve(worker, jobs_per_call(mine, settings.max_evaluations / threads),
                   [&](const auto& jobs, auto& results) { evaluate(mine, jobs, results); });
    });
}

/// Carries a commission out. Each engine has its own form, for what stands in the place of the fitness.
template <class Fitness>
struct backend_traits {
    template <class Given, class Request>
    static auto run(Given& fitness, const Request& task, const options& settings) {
        const int threads = support::thread_count(task.call, settings.threads);
        return task.run(settings, [&](auto& source, support::alarm_clock& alarms) {
            run_on_threads(source, fitness, settings, threads, alarms);
        });
    }
};

} // namespace starling::asyncopt::detail
