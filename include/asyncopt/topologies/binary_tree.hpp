#pragma once

#include <asyncopt/topologies/topology.hpp>

#include <algorithm>
#include <cstdint>

namespace starling::asyncopt {

/// Cell 0 is the root, and the children of cell i are 2i + 1 and 2i + 2. Neighbours are the parent and the children.
class binary_tree : public detail::self_checked_topology {
public:
    explicit binary_tree(std::int64_t cells) : size_(detail::checked_cells("asyncopt::binary_tree", cells)) {}

    [[nodiscard]] int size() const { return size_; }
    [[nodiscard]] int degree(int cell) const { return parents(cell) + std::clamp(size_ - 2 * cell - 1, 0, 2); }

    [[nodiscard]] static int neighbor(int cell, int k) {
        return k < parents(cell) ? (cell - 1) / 2 : 2 * cell + 1 + k - parents(cell);
    }

private:
    static int parents(int cell) { return cell > 0 ? 1 : 0; }

    int size_;
};

} // namespace starling::asyncopt
