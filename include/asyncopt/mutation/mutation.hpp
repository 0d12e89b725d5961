#pragma once

#include <starling/random.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <optional>

namespace starling::asyncopt {

/// Changes `x` a little: `policy(x, domain, random)`. The domain is a `region` for a box, and otherwise the space.
template <class Mutation, class Domain>
concept mutation_on =
    requires(const Mutation& policy, typename Domain::genome_type& x, const Domain& domain, random_stream& random) {
        { policy(x, domain, random) } -> std::same_as<void>;
    };

namespace detail {

/// Unless it is set, a child gets half a mutation on average.
inline double gene_rate(std::optional<double> rate, std::int64_t genes) {
    return rate.value_or(0.5 / static_cast<double>(genes));
}

/// Calls `change(i)` for each gene with the chance `rate`. It draws the gaps between those genes, which are geometric:
/// floor(ln(1 - u) / ln(1 - rate)).
template <std::invocable<std::int64_t> Change>
void for_some_genes(std::int64_t genes, double rate, random_stream& random, const Change& change) {
    for (std::int64_t next = 0; next < genes; ++next) {
        const double draw = random.uniform();
        if (draw >= rate * static_cast<double>(genes - next)) return; // spares the logarithms
        const double gap = rate < 1 ? std::log1p(-draw) / std::log1p(-rate) : 0;
        if (gap >= static_cast<double>(genes - next)) return;
        change(next += static_cast<std::int64_t>(gap));
    }
}

} // namespace detail

} // namespace starling::asyncopt
