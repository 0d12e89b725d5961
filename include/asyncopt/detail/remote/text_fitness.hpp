#pragma once

#include <asyncopt/detail/evaluator.hpp>
#include <asyncopt/detail/remote/failure_streaks.hpp>
#include <asyncopt/detail/remote/wire.hpp>
#include <asyncopt/job.hpp>
#include <asyncopt/spaces/space.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <thread>

namespace starling::asyncopt::detail {

/// Turns a job's text into its result's. Empty if the fitness gave up because the worker is stopping. Throws
/// argument_error if the text is no job of this space.
using text_work = std::function<std::optional<std::string>(std::string_view job)>;

/// One thread's fitness as `text_work`. What it is given must outlive it.
template <class Fitness, search_space Space>
text_work text_fitness(Fitness& fitness, const Space& space, const evaluation_limits& limits, worker_id worker,
                       std::mutex& making) {
    using genome = typename Space::genome_type;
    struct state {
        decltype(fitness_for(fitness, worker, making)) mine; // NOLINT(*-ref-data-members)
        evaluator<genome> evaluate;
        std::int64_t streak = 0; ///< of failures
    };
    const std::shared_ptr<state> own(new state{fitness_for(fitness, worker, making), {limits, worker}});
    return [own, &space](std::string_view text) -> std::optional<std::string> {
        typename evaluator<genome>::results finished;
        own->evaluate(own->mine, {read_job(space, text)}, finished);
        const std::optional<outcome>& result = finished.front();
        // A broken worker is quick, and would take most of the jobs.
        own->streak = result && result->failed() ? own->streak + 1 : 0;
        if (own->streak > long_streak)
            std::this_thread::sleep_for(std::chrono::milliseconds(std::min<std::int64_t>(own->streak, 100)));
        return result ? std::optional(write_outcome(*result)) : std::nullopt;
    };
}

} // namespace starling::asyncopt::detail
