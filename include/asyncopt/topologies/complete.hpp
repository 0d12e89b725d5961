#pragma once

#include <asyncopt/topologies/topology.hpp>

#include <cstdint>

namespace starling::asyncopt {

/// Every cell is next to every other.
class complete : public detail::self_checked_topology {
public:
    explicit complete(std::int64_t cells) : size_(detail::checked_cells("asyncopt::complete", cells)) {}

    [[nodiscard]] int size() const { return size_; }
    [[nodiscard]] int degree(int /*cell*/) const { return size_ - 1; }
    [[nodiscard]] static int neighbor(int cell, int k) { return k + (k >= cell ? 1 : 0); }

private:
    int size_;
};

} // namespace starling::asyncopt
