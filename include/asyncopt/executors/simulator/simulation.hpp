#pragma once

#include <cstdint>

namespace starling::asyncopt {

/// How a simulated run has gone so far.
struct simulation {
    double time = 0;       ///< virtual
    std::int64_t jobs = 0; ///< handed out, with those that are lost or still out
    std::int64_t lost = 0; ///< lost or timed out
    std::int64_t lies = 0; ///< false results told, without their repeats
    double busy = 0;       ///< the share of the workers' time in which they had a job
};

} // namespace starling::asyncopt
