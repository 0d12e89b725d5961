#pragma once

#include <asyncopt/score.hpp>

#include <concepts>
#include <cstdint>
#include <string>

namespace starling::asyncopt::detail {

/// The counts and the best result of one block of cells in one generation.
template <std::semiregular Genome>
struct alignas(64) block_result {
    std::int64_t evaluations = 0;
    std::int64_t failures = 0;
    std::string first_failure{};
    score best{};           ///< starts as the score to beat
    Genome x{};             ///< the genome that has beaten it, if any
    bool by_kernel = false; ///< whether the word kernel made this block, the last time

    void reset(score best_so_far) {
        evaluations = failures = 0;
        first_failure.clear();
        best = best_so_far;
    }

    void fail(const std::string& cause) {
        if (failures++ == 0) first_failure = cause;
    }

    void offer(const Genome& genome, score scored) {
        if (best <= scored) return;
        best = scored;
        x = genome;
    }
};

} // namespace starling::asyncopt::detail
