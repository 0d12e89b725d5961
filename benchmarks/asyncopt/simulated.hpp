#pragma once

#include <asyncopt/job.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

namespace bench {

/// A fitness as the work of an executor.
template <std::copyable Fitness>
auto work_of(const Fitness& fitness) {
    return [fitness](const auto& job, starling::asyncopt::worker_id /*worker*/) { return fitness(job.x); };
}

/// `run(seed)` for the seeds from 1, on all cores. Virtual time does not depend on their load.
template <std::invocable<std::uint64_t> Run>
auto for_seeds(int count, const Run& run) {
    std::vector<std::invoke_result_t<Run, std::uint64_t>> results(static_cast<std::size_t>(count));
#pragma omp parallel for schedule(dynamic)
    for (std::size_t i = 0; i < results.size(); ++i) results[i] = run(i + 1);
    return results;
}

} // namespace bench
