#pragma once

#include <starling/detail/os/cgroup.hpp>
#include <starling/support/require.hpp>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <string_view>
#include <thread>

#include <sched.h>

#ifdef _OPENMP
#include <omp.h>
#endif

namespace starling::support {

inline constexpr int max_threads = 4096;

/// The processors that this process may run on.
inline int processor_count() {
#ifdef _OPENMP
    return omp_get_num_procs();
#else
#ifdef CPU_COUNT
    if (cpu_set_t allowed{}; sched_getaffinity(0, sizeof(allowed), &allowed) == 0) return CPU_COUNT(&allowed);
#endif
    return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
#endif
}

/// One thread per processor, or as many as a quota of `cores` keeps busy.
inline int threads_within(int processors, double cores) {
    return cores < processors ? static_cast<int>(std::ceil(cores)) : processors;
}

/// The number of threads that a setting means. 0 is the count that the user has given OpenMP, or else one for each
/// processor, within a container's quota. OpenMP does not tell whether its count was set, so one that equals the
/// number of processors is taken for its default, unless it comes from OMP_NUM_THREADS.
inline int thread_count(std::string_view call, int threads) {
    require_between(call, "threads", threads, 0, max_threads);
    if (threads > 0) return threads;
    static const int processors = processor_count();
#ifdef _OPENMP
    static const bool in_environment = std::getenv("OMP_NUM_THREADS") != nullptr; // NOLINT(concurrency-mt-unsafe)
    if (const int count = omp_get_max_threads(); in_environment || count != processors) return count;
#endif
    static const int usable = threads_within(processors, detail::own_cgroup_limits().cores);
    return usable;
}

} // namespace starling::support
