#pragma once

#include <asyncopt/topologies.hpp>

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace starling::asyncopt::detail {

/// Any of the built-in topologies that a size describes.
class any_topology : public self_checked_topology {
public:
    enum class shape : std::uint8_t { x_net, torus, ring, hypercube, binary_tree, random_graph, complete };

    static std::vector<std::string> names() {
        return {"x-net", "torus", "ring", "hypercube", "binary-tree", "random-graph", "complete"};
    }

    static bool is_grid(shape kind) { return kind == shape::x_net || kind == shape::torus; }

    /// Only a grid has a height.
    explicit any_topology(std::int64_t cells = 1, std::int64_t height = 1, shape kind = shape::ring)
        : held_(make(kind, cells, height)) {}

    [[nodiscard]] int size() const {
        return std::visit([](const auto& graph) { return graph.size(); }, held_);
    }

    [[nodiscard]] int degree(int cell) const {
        return std::visit([&](const auto& graph) { return graph.degree(cell); }, held_);
    }

    [[nodiscard]] int neighbor(int cell, int k) const {
        return std::visit([&](const auto& graph) { return graph.neighbor(cell, k); }, held_);
    }

private:
    using any = std::variant<x_net, torus, ring, hypercube, binary_tree, random_graph, complete>;

    static any make(shape kind, std::int64_t cells, std::int64_t height) {
        switch (kind) {
        case shape::x_net: return x_net(cells, height);
        case shape::torus: return torus(cells, height);
        case shape::hypercube: return hypercube(cells);
        case shape::binary_tree: return binary_tree(cells);
        case shape::random_graph: return random_graph(cells);
        case shape::complete: return complete(cells);
        case shape::ring: break;
        }
        return ring(cells);
    }

    any held_;
};

} // namespace starling::asyncopt::detail
