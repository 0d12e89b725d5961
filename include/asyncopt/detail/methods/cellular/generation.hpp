#pragma once

#include <asyncopt/detail/methods/cellular/genome_array.hpp>
#include <asyncopt/score.hpp>

#include <boost/align/aligned_allocator.hpp>

#include <concepts>
#include <cstddef>
#include <vector>

namespace starling::asyncopt::detail {

/// A score as a grid stores it. Without constraints its value is enough: half the memory, and one comparison.
template <class Stored>
concept stored_score = std::same_as<Stored, score> || std::same_as<Stored, double>;

template <stored_score Stored>
constexpr Stored to_stored(score scored) {
    if constexpr (std::same_as<Stored, score>) {
        return scored;
    } else {
        return scored.value;
    }
}

/// What each cell holds. An empty cell has the score of a failure.
template <class Domain, stored_score Stored>
struct generation {
    genome_array<Domain> x;
    std::vector<Stored, boost::alignment::aligned_allocator<Stored, 64>> scores;

    generation(const Domain& domain, int cells)
        : x(domain, cells), scores(static_cast<std::size_t>(cells), to_stored<Stored>({})) {}

    [[nodiscard]] score score_of(int cell) const { return score{scores[static_cast<std::size_t>(cell)]}; }

    void put(int cell, const typename Domain::genome_type& genome, score scored) {
        x.store(cell, genome);
        scores[static_cast<std::size_t>(cell)] = to_stored<Stored>(scored);
    }
};

} // namespace starling::asyncopt::detail
