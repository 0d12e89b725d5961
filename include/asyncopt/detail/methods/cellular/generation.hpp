#pragma once

#include <asyncopt/detail/methods/cellular/genomes.hpp>
#include <asyncopt/score.hpp>

#include <boost/align/aligned_allocator.hpp>

#include <concepts>
#include <cstddef>
#include <vector>

namespace starling::asyncopt::detail {

/// How a score is stored. Without constraints its value is enough: half the memory, and one comparison.
template <class Rank>
concept rank = std::same_as<Rank, score> || std::same_as<Rank, double>;

template <rank Rank>
constexpr Rank rank_of(score judged) {
    if constexpr (std::same_as<Rank, score>) {
        return judged;
    } else {
        return judged.value;
    }
}

/// What each cell holds. An empty cell has the score of a failure.
template <class Domain, rank Rank>
struct generation {
    genomes<Domain> x;
    std::vector<Rank, boost::alignment::aligned_allocator<Rank, 64>> ranks;

    generation(const Domain& domain, int cells)
        : x(domain, cells), ranks(static_cast<std::size_t>(cells), rank_of<Rank>({})) {}

    [[nodiscard]] score score_of(int cell) const { return score{ranks[static_cast<std::size_t>(cell)]}; }

    void put(int cell, const typename Domain::genome_type& genome, score judged) {
        x.store(cell, genome);
        ranks[static_cast<std::size_t>(cell)] = rank_of<Rank>(judged);
    }
};

} // namespace starling::asyncopt::detail
