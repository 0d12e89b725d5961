#pragma once

#include <asyncopt/score.hpp>

#include <concepts>
#include <cstdint>
#include <string>

namespace starling::asyncopt::detail {

/// What the evaluations of one block of cells came to.
template <std::semiregular Genome>
struct alignas(64) tally {
    std::int64_t evaluations = 0;
    std::int64_t failures = 0;
    std::string first_failure{};
    score best{};           ///< starts as the score to beat
    Genome x{};             ///< the genome that has beaten it, if any
    bool by_kernel = false; ///< whether the word kernel made this block, the last time

    void reset(score record) {
        evaluations = failures = 0;
        first_failure.clear();
        best = record;
    }

    void fail(const std::string& cause) {
        if (failures++ == 0) first_failure = cause;
    }

    void offer(const Genome& genome, score judged) {
        if (best <= judged) return;
        best = judged;
        x = genome;
    }
};

} // namespace starling::asyncopt::detail
