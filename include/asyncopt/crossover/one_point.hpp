#pragma once

#include <asyncopt/crossover/crossover.hpp>
#include <starling/random.hpp>

#include <cstdint>

namespace starling::asyncopt {

/// One-point crossover: takes the mate's genes from a random place to the end.
struct one_point {
    /// Changes `x` into a child of `x` and `mate`.
    template <detail::gene_sequence Genome>
    void operator()(Genome& x, const Genome& mate, random_stream& random) const {
        const auto size = static_cast<std::int64_t>(x.size());
        detail::copy_segment(x, mate, random.below(size), size);
    }
};

} // namespace starling::asyncopt
