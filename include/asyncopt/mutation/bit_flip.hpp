#pragma once

#include <asyncopt/mutation/mutation.hpp>
#include <asyncopt/spaces/bit_string.hpp>
#include <asyncopt/spaces/bits.hpp>
#include <starling/random.hpp>
#include <starling/support/require.hpp>

#include <cstdint>
#include <optional>

namespace starling::asyncopt {

/// Bit-flip mutation: flips each bit with the chance `rate`.
struct bit_flip {
    std::optional<double> rate{}; ///< unset: 0.5 / bits

    /// Throws argument_error for a setting that is out of range.
    void check() const { support::require_between("asyncopt::bit_flip", "rate", rate.value_or(0), 0, 1); }

    /// Mutates `x` in place.
    void operator()(bit_string& x, const bits& space, random_stream& random) const {
        detail::for_some_genes(space.size(), detail::gene_rate(rate, space.size()), random,
                               [&](std::int64_t i) { x.flip(static_cast<int>(i)); });
    }
};

} // namespace starling::asyncopt
