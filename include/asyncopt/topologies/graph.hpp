#pragma once

#include <asyncopt/topologies/topology.hpp>

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <utility>
#include <vector>

namespace starling::asyncopt {

/// Your own graph, as each cell's list of neighbours. Edges go one way, and a list may be empty.
class graph : public detail::self_checked_topology {
public:
    /// Throws argument_error if there are no cells, or a list names one that does not exist.
    explicit graph(std::vector<std::vector<int>> neighbors)
        : lists_(std::make_shared<const std::vector<std::vector<int>>>(std::move(neighbors))) {
        detail::check_topology("asyncopt::graph", *this);
    }

    /// The same, from lists in braces.
    graph(std::initializer_list<std::vector<int>> neighbors) : graph(std::vector(neighbors)) {}

    /// The number of cells.
    [[nodiscard]] int size() const { return static_cast<int>(lists_->size()); }

    /// The number of a cell's neighbours.
    [[nodiscard]] int degree(int cell) const { return static_cast<int>(list(cell).size()); }

    /// Neighbour number `k` of `cell`, for `k` below its degree.
    [[nodiscard]] int neighbor(int cell, int k) const { return list(cell)[static_cast<std::size_t>(k)]; }

private:
    [[nodiscard]] const std::vector<int>& list(int cell) const { return (*lists_)[static_cast<std::size_t>(cell)]; }

    std::shared_ptr<const std::vector<std::vector<int>>> lists_; ///< shared, since validators copy a search's state
};

} // namespace starling::asyncopt
