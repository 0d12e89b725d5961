#pragma once

#include <asyncopt/crossover/crossover.hpp>
#include <asyncopt/spaces/bit_string.hpp>
#include <starling/random.hpp>

#include <cstdint>

namespace starling::asyncopt {

/// Uniform crossover: takes each of the mate's genes with a chance of one half.
struct uniform {
    /// Changes `x` into a child of `x` and `mate`.
    template <detail::gene_sequence Genome>
    void operator()(Genome& x, const Genome& mate, random_stream& random) const {
        for (std::int64_t i = 0; i < static_cast<std::int64_t>(x.size()); ++i) {
            if (random.chance(0.5)) detail::copy_segment(x, mate, i, i + 1);
        }
    }

    /// Changes `x` into a child of `x` and `mate`.
    void operator()(bit_string& x, const bit_string& mate, random_stream& random) const {
        for (int w = 0; w < x.words(); ++w) x.set_word(w, detail::select_bits(x.word(w), mate.word(w), random()));
    }
};

} // namespace starling::asyncopt
