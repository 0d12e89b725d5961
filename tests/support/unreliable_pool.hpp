#pragma once

#include <tests/support/optimization.hpp>

#include <cstddef>
#include <vector>

namespace support {

/// Runs a search to its end on workers that report in random order, so that delays are exponential, and lose jobs.
template <class Search>
void run_unreliably(Search& search, const fitness& f, int workers, double loss) {
    starling::random_stream fate(99);
    std::vector<typename Search::job_type> jobs(static_cast<std::size_t>(workers));
    for (auto& job : jobs) job = search.ask();
    while (!search.done()) {
        auto& job = jobs[static_cast<std::size_t>(fate.below(workers))];
        if (!fate.chance(loss)) search.tell(job.id, f(job.x));
        job = search.ask();
    }
}

} // namespace support
