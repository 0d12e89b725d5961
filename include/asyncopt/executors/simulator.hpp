#pragma once

#include <asyncopt/detail/backends/simulator/event_loop.hpp>
#include <asyncopt/executors/job_source.hpp>
#include <asyncopt/executors/simulator/delays.hpp>
#include <asyncopt/executors/simulator/liars.hpp>
#include <asyncopt/executors/simulator/simulation.hpp>
#include <asyncopt/job.hpp>

#include <concepts>
#include <cstdint>
#include <optional>
#include <vector>

namespace starling::asyncopt {

/// Runs any job source on simulated workers, in virtual time and on the calling thread. A seed fixes the run.
template <delay_model Delays = homogeneous>
struct simulator {
    std::int64_t workers = 100;
    Delays delays{};
    double loss = 0;                      ///< the share of jobs whose result never arrives
    std::vector<asyncopt::liars> liars{}; ///< they are the first workers, group after group
    std::uint64_t seed = 0;
    /// A job is abandoned after this long. Without it, a lost job is abandoned when its result was due.
    std::optional<double> timeout{};
    std::optional<double> max_time{}; ///< end the run at this virtual time
    std::int64_t max_jobs = 0;        ///< hand out no more than this many; 0: no limit

    /// Calls `work(job, worker)` for each job that is not lost, and tells the source what it returns, until the source
    /// is done or a limit is met. `watch` is called after each result. Throws argument_error for bad settings.
    template <job_source Source, std::invocable<const typename Source::job_type&, worker_id> Work,
              std::invocable<const simulation&> Watch = detail::no_watch>
    simulation run(Source& source, Work&& work, Watch watch = {}) const { // NOLINT(*-missing-std-forward)
        return detail::event_loop(*this, source, work).run(watch);
    }
};

} // namespace starling::asyncopt
