#pragma once

#include <asyncopt/detail/backends/nats/credentials.hpp>
#include <asyncopt/detail/backends/nats/protocol.hpp>
#include <asyncopt/detail/backends/nats/worker.hpp>
#include <asyncopt/detail/backends/remote/text_fitness.hpp>
#include <asyncopt/detail/journal/point_cells.hpp>
#include <asyncopt/detail/run/watchdog.hpp>
#include <asyncopt/spaces/space.hpp>
#include <starling/support/alarm_clock.hpp>
#include <starling/support/require.hpp>
#include <starling/support/threads.hpp>

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>

namespace starling::asyncopt {

/// Evaluates the jobs of a `nats_pool`. All that it takes from the pool is points, which its own space checks.
struct nats_worker {
    std::filesystem::path credentials{};                                ///< as `starling enroll` has written them
    std::string name{};                                                 ///< the pool's
    int threads = 0;                                                    ///< jobs at once; 0: OpenMP's count
    std::optional<std::chrono::duration<double>> timeout{};             ///< as in `options`
    std::stop_token stop{};                                             ///< leave, and hand unfinished jobs back
    std::chrono::duration<double> hang_after = std::chrono::minutes(1); ///< as in `options`

    /// Returns the number of results reported, once a run has finished or `stop` is signalled. It waits for the broker
    /// and for a run as long as it takes. Throws starling::error, naming the cause, if it is turned away.
    template <class Fitness, search_space Space>
    std::int64_t run(Fitness&& fitness, const Space& space) const { // NOLINT(*-missing-std-forward,*-nodiscard)
        if (timeout)
            support::require_setting(timeout->count() > 0, "asyncopt::nats_worker", "timeout", timeout->count(),
                                     " s must be above 0");
        support::require_setting(hang_after.count() > 0, "asyncopt::nats_worker", "hang_after", hang_after.count(),
                                 " s must be above 0");
        detail::nats::worker member(detail::nats::credentials::open(credentials),
                                    detail::nats::problem::of(name, detail::describe(space)),
                                    support::thread_count("asyncopt::nats_worker", threads));
        const std::stop_callback forward_stop(stop, [&] { member.stop_source().request_stop(); });
        support::alarm_clock alarms;
        detail::watchdog guard(member.stop_source().get_token(), detail::hang_floor(timeout, hang_after));
        std::mutex making;
        return member.run([&](int thread) {
            return detail::text_fitness(fitness, space, {&guard, timeout, &alarms}, thread, making,
                                        detail::disclosure::summary_and_log);
        });
    }
};

} // namespace starling::asyncopt
