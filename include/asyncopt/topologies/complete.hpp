#pragma once

#include <asyncopt/topologies/topology.hpp>

#include <cstdint>

namespace starling::asyncopt {

/// Every cell is next to every other.
class complete : public detail::self_checked_topology {
public:
    /// Throws argument_error for a size that is out of range.
    explicit complete(std::int64_t cells) : size_(detail::checked_cells("asyncopt::complete", cells)) {}

    /// The number of cells.
    [[nodiscard]] int size() const { return size_; }

    /// The number of a cell's neighbours.
    [[nodiscard]] int degree(int /*cell*/) const { return size_ - 1; }

    /// Neighbour number `k` of `cell`, for `k` below its degree.
    [[nodiscard]] static int neighbor(int cell, int k) { return k + (k >= cell ? 1 : 0); }

private:
    int size_;
};

} // namespace starling::asyncopt
