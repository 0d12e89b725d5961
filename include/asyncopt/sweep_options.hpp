#pragma once

#include <cstdint>
#include <optional>
#include <stop_token>

namespace starling::asyncopt {

/// The settings of a `sweep`. Its target and its stop token are looked at between generations.
struct sweep_options {
    std::int64_t max_evaluations = 0; ///< never exceeded; 0: 1,000 for each living cell
    std::optional<double> target{};
    std::uint64_t seed = 0; ///< fixes the whole run, on any number of threads
    int threads = 0;        ///< at most; 0: OpenMP's count
    bool maximize = false;
    std::stop_token stop{};
    /// Give up if this many fail before one succeeds. 0: ten generations, and at least 1,000.
    std::int64_t max_initial_failures = 0;
};

} // namespace starling::asyncopt
