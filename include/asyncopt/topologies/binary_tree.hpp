#pragma once

#include <asyncopt/topologies/topology.hpp>

#include <algorithm>
#include <cstdint>

namespace starling::asyncopt {

/// Cell 0 is the root, and the children of cell i are 2i + 1 and 2i + 2. Neighbours are the parent and the children.
class binary_tree : public detail::self_checked_topology {
public:
    /// Throws argument_error for a size that is out of range.
    explicit binary_tree(std::int64_t cells) : size_(detail::checked_cells("asyncopt::binary_tree", cells)) {}

    /// The number of cells.
    [[nodiscard]] int size() const { return size_; }

    /// The number of a cell's neighbours.
    [[nodiscard]] int degree(int cell) const { return parents(cell) + std::clamp(size_ - 2 * cell - 1, 0, 2); }

    /// Neighbour number `k` of `cell`, for `k` below its degree.
    [[nodiscard]] static int neighbor(int cell, int k) {
        return k < parents(cell) ? (cell - 1) / 2 : 2 * cell + 1 + k - parents(cell);
    }

private:
    static int parents(int cell) { return cell > 0 ? 1 : 0; }

    int size_;
};

} // namespace starling::asyncopt
