#pragma once

#include <asyncopt/detail/backends/remote/wire.hpp>
#include <asyncopt/detail/run/evaluator.hpp>
#include <asyncopt/job.hpp>
#include <asyncopt/outcome.hpp>
#include <asyncopt/spaces/space.hpp>
#include <starling/support/notes.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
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

/// How much of a failure's cause leaves a worker's machine.
enum class disclosure : std::uint8_t {
    summary,
    summary_and_log, ///< and the first few causes are printed there
    whole,
};

/// A cause's first line, without the text of an exception: that may hold a command, a path or a program's output.
inline std::string summary_of(const std::string& cause) {
    const std::size_t threw = cause.find(threw_phrase);
    return cause.substr(0,
                        std::min(cause.find('\n'), threw != std::string::npos ? threw + threw_phrase.size() : threw));
}

/// One thread's fitness as `text_work`. What it is given must outlive it.
template <class Fitness, search_space Space>
text_work text_fitness(Fitness& fitness, const Space& space, const evaluation_limits& limits, worker_id worker,
                       std::mutex& making, disclosure told = disclosure::summary) {
    using genome = typename Space::genome_type;
    struct state {
        evaluator<genome> evaluate;
        std::int64_t streak = 0; ///< of failures
        int logged = 0;
    };
    std::unique_lock lock(making);
    const std::shared_ptr<state> own(new state{{factory_of<genome>(fitness)(worker, 0), limits, space, worker}});
    lock.unlock();
    return [own, &space, told](std::string_view text) -> std::optional<std::string> {
        job_results finished;
        own->evaluate({read_job(space, text)}, finished);
        const std::optional<outcome>& result = finished.front();
        own->streak = result && result->failed() ? own->streak + 1 : 0;
        if (!result) return std::nullopt;
        if (own->streak == 0 || told == disclosure::whole) return write_outcome(*result);
        if (told == disclosure::summary_and_log && (own->logged++ < 3 || own->streak == 4))
            support::say("an evaluation failed: ", result->cause());
        // A broken worker is quick, and would use up a run's first tries before the others have joined.
        if (own->streak > 10)
            std::this_thread::sleep_for(std::chrono::milliseconds(std::min<std::int64_t>(own->streak, 100)));
        return write_outcome(failure(summary_of(result->cause())));
    };
}

} // namespace starling::asyncopt::detail
