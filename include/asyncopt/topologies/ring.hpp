#pragma once

#include <asyncopt/topologies/topology.hpp>

#include <cstdint>

namespace starling::asyncopt {

/// A circle: each cell is next to the one before and the one after.
class ring : public detail::self_checked_topology {
public:
    /// Throws argument_error for a size that is out of range.
    explicit ring(std::int64_t cells) : size_(detail::checked_cells("asyncopt::ring", cells)) {}

    /// The number of cells.
    [[nodiscard]] int size() const { return size_; }

    /// The number of a cell's neighbours.
    [[nodiscard]] static int degree(int /*cell*/) { return 2; }

    /// Neighbour number `k` of `cell`, for `k` below its degree.
    [[nodiscard]] int neighbor(int cell, int k) const {
        const int next = cell + 2 * k - 1;
        return next + (next < 0 ? size_ : 0) - (next >= size_ ? size_ : 0);
    }

private:
    int size_;
};

} // namespace starling::asyncopt
