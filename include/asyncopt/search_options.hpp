#pragma once

#include <cstdint>
#include <optional>

namespace starling::asyncopt {

/// The settings of a `search`. The fields that `options` also has mean the same here.
struct search_options {
    std::int64_t max_evaluations = 0; ///< 0: no budget
    std::optional<double> target{};
    std::uint64_t seed = 0;
    std::int64_t stall_evaluations = 0;
    std::int64_t max_initial_failures = 0;
    bool noisy = false;
    bool maximize = false;
    std::int64_t max_in_flight = 65'536; ///< beyond this many open jobs, the oldest expires
    double max_outage = 60;              ///< seconds of jobs' delays with no success, after which the search ends
};

} // namespace starling::asyncopt
