#pragma once

#include <asyncopt/detail/methods/common/shuffled.hpp>
#include <asyncopt/topologies/topology.hpp>
#include <starling/random.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

namespace starling::asyncopt {

/// A connected 4-regular graph on at least 5 cells: the union of two random Hamiltonian cycles that share no edge.
class random_graph : public detail::self_checked_topology {
public:
    /// Throws argument_error for a size that is out of range.
    explicit random_graph(std::int64_t cells, std::uint64_t seed = 0) {
        table links(static_cast<std::size_t>(detail::checked_cells("asyncopt::random_graph", cells, 5)));
        random_stream random(seed);
        draw_cycle(links, 0, random);
        while (!draw_cycle(links, 2, random)) {} // about one try in e^2 works
        links_ = std::make_shared<const table>(std::move(links));
    }

    /// The number of cells.
    [[nodiscard]] int size() const { return static_cast<int>(links_->size()); }

    /// The number of a cell's neighbours.
    [[nodiscard]] static int degree(int /*cell*/) { return 4; }

    /// Neighbour number `k` of `cell`, for `k` below its degree.
    [[nodiscard]] int neighbor(int cell, int k) const {
        return (*links_)[static_cast<std::size_t>(cell)][static_cast<std::size_t>(k)];
    }

private:
    using table = std::vector<std::array<int, 4>>;

    /// Fills two columns. False if that repeats an edge of the columns before them.
    static bool draw_cycle(table& links, std::size_t column, random_stream& random) {
        const std::vector<int> order = detail::shuffled(static_cast<int>(links.size()), random);
        for (int before = order.back(); const int cell : order) {
            auto& own = links[static_cast<std::size_t>(cell)];
            if (column > 0 && (own[0] == before || own[1] == before)) return false;
            own[column] = before;
            links[static_cast<std::size_t>(std::exchange(before, cell))][column + 1] = cell;
        }
        return true;
    }

    std::shared_ptr<const table> links_;
};

} // namespace starling::asyncopt
