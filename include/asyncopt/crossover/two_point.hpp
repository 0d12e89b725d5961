#pragma once

#include <asyncopt/crossover/crossover.hpp>
#include <starling/random.hpp>

#include <cstdint>

namespace starling::asyncopt {

/// Two-point crossover: takes the mate's genes from one random place to another, going round the end if the second
/// comes first.
struct two_point {
    /// Changes `x` into a child of `x` and `mate`.
    template <detail::gene_sequence Genome>
    void operator()(Genome& x, const Genome& mate, random_stream& random) const {
        const auto size = static_cast<std::int64_t>(x.size());
        const std::int64_t first = random.below(size);
        const std::int64_t last = random.below(size);
        detail::copy_segment(x, mate, first, first <= last ? last : size);
        if (first > last) detail::copy_segment(x, mate, 0, last);
    }
};

} // namespace starling::asyncopt
