#pragma once

#include <asyncopt/detail/backends/threads/worker_threads.hpp>
#include <asyncopt/executors/job_source.hpp>
#include <asyncopt/job.hpp>
#include <starling/support/threads.hpp>

#include <concepts>

namespace starling::asyncopt {

/// Runs any job source on threads. A thread that finishes a job takes the next at once.
struct thread_executor {
    int threads = 0; ///< 0: OpenMP's count

    /// Calls `work(job, worker)` from all threads until the source is done, and tells it what `work` returns. Calls to
    /// the source never overlap. An exception from either ends the run, and is rethrown once all threads have stopped.
    template <job_source Source, std::invocable<const typename Source::job_type&, worker_id> Work>
    void run(Source& source, Work&& work) const { // NOLINT(*-missing-std-forward): it is called many times
        detail::worker_threads pool(source);
        pool.run(support::thread_count("asyncopt::thread_executor", threads), [&](worker_id worker) {
            pool.serve(worker, 1,
                       [&](const auto& jobs, auto& results) { results.push_back(work(jobs.front(), worker)); });
        });
    }
};

} // namespace starling::asyncopt
