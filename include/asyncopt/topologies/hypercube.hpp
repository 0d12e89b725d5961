#pragma once

#include <asyncopt/topologies/topology.hpp>
#include <starling/support/require.hpp>

#include <bit>
#include <cstdint>

namespace starling::asyncopt {

/// Cells are neighbours if their numbers differ in one bit.
class hypercube : public detail::self_checked_topology {
public:
    /// Throws argument_error unless `cells` is a power of two.
    explicit hypercube(std::int64_t cells) {
        const auto size = static_cast<unsigned>(detail::checked_cells("asyncopt::hypercube", cells));
        support::require_setting(std::has_single_bit(size), "asyncopt::hypercube", "cells", cells,
                                 " is not a power of two; use ", std::bit_floor(size), " or ", std::bit_ceil(size));
        dimension_ = std::countr_zero(size);
    }

    /// The number of cells.
    [[nodiscard]] int size() const { return 1 << dimension_; }

    /// The number of a cell's neighbours.
    [[nodiscard]] int degree(int /*cell*/) const { return dimension_; }

    /// Neighbour number `k` of `cell`, for `k` below its degree.
    [[nodiscard]] static int neighbor(int cell, int k) { return cell ^ (1 << k); }

private:
    int dimension_ = 0;
};

} // namespace starling::asyncopt
