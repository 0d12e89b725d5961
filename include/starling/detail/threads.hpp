#pragma once

#include <starling/detail/require.hpp>

#include <algorithm>
#include <string_view>
#include <thread>

#ifdef _OPENMP
#include <omp.h>
#endif

namespace starling::detail {

inline constexpr int max_threads = 4096;

/// The number of threads that a setting means: 0 is OpenMP's count, or the hardware's without OpenMP.
inline int thread_count(std::string_view call, int threads) {
    require_between(call, "threads", threads, 0, max_threads);
    if (threads > 0) return threads;
#ifdef _OPENMP
    return omp_get_max_threads();
#else
    return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
#endif
}

} // namespace starling::detail
