#pragma once

#include <asyncopt/spaces/bit_string.hpp>
#include <starling/random.hpp>
#include <starling/support/require.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>

namespace starling::asyncopt {

/// Mixes a mate's genes into `x`: `policy(x, mate, random)`.
template <class Crossover, class Genome>
concept crossover_of = requires(const Crossover& policy, Genome& x, const Genome& mate, random_stream& random) {
    { policy(x, mate, random) } -> std::same_as<void>;
};

namespace detail {

/// A genome that is a sequence of genes.
template <class Genome>
concept gene_sequence = std::same_as<Genome, bit_string> || requires(Genome& x) {
    x.size();
    { x.begin() } -> std::incrementable;
};

/// The mate's bits where `from_mate` has a 1, and otherwise the own.
constexpr std::uint64_t select_bits(std::uint64_t own, std::uint64_t mate, std::uint64_t from_mate) {
    return own ^ ((own ^ mate) & from_mate);
}

/// Copies the mate's genes from `first` up to `last`.
template <gene_sequence Genome>
void copy_segment(Genome& x, const Genome& mate, std::int64_t first, std::int64_t last) {
    support::require(x.size() == mate.size(), "asyncopt: a built-in crossover needs genomes of one length, but got ",
                     x.size(), " and ", mate.size(), " genes; write your own");
    std::copy(mate.begin() + first, mate.begin() + last, x.begin() + first);
}

inline void copy_segment(bit_string& x, const bit_string& mate, std::int64_t first, std::int64_t last) {
    for (auto w = static_cast<int>(first / 64); 64 * std::int64_t{w} < last; ++w) {
        const auto below = [w](std::int64_t cut) { return low_bits(std::max(0, static_cast<int>(cut) - 64 * w)); };
        x.set_word(w, select_bits(x.word(w), mate.word(w), below(first) ^ below(last)));
    }
}

} // namespace detail

} // namespace starling::asyncopt
