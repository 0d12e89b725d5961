#include <tests/support/optimization.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <set>
#include <utility>
#include <vector>

namespace {

using adjacency = std::vector<std::multiset<int>>;

template <class Topology>
adjacency adjacency_of(const Topology& graph) {
    adjacency lists(static_cast<std::size_t>(graph.size()));
    for (int cell = 0; auto& list : lists) {
        for (int k = 0; k < graph.degree(cell); ++k) list.insert(graph.neighbor(cell, k));
        ++cell;
    }
    return lists;
}

/// By breadth-first search from every cell; -1 if the graph is not connected.
int diameter_of(const adjacency& lists) {
    int longest = 0;
    for (std::size_t start = 0; start < lists.size(); ++start) {
        std::vector<int> depth(lists.size(), -1);
        depth[start] = 0;
        for (std::deque queue{start}; !queue.empty(); queue.pop_front()) {
            for (const int next : lists[queue.front()]) {
                if (depth.at(static_cast<std::size_t>(next)) >= 0) continue;
                depth[static_cast<std::size_t>(next)] = depth[queue.front()] + 1;
                queue.push_back(static_cast<std::size_t>(next));
            }
        }
        if (std::ranges::min(depth) < 0) return -1;
        longest = std::max(longest, std::ranges::max(depth));
    }
    return longest;
}

/// The degrees of a graph, which must be symmetric and have no loop or double edge.
std::set<std::size_t> degrees_of(const adjacency& lists) {
    std::set<std::size_t> degrees;
    for (int cell = 0; const auto& list : lists) {
        degrees.insert(list.size());
        for (const int other : list)
            REQUIRE((other != cell && lists.at(static_cast<std::size_t>(other)).count(cell) == 1));
        ++cell;
    }
    return degrees;
}

void check_shape(const adjacency& lists, const std::set<std::size_t>& degrees, int diameter) {
    CHECK(degrees_of(lists) == degrees);
    CHECK(diameter_of(lists) == diameter);
}

} // namespace

TEST_CASE("each topology has its known degree, symmetry and diameter") {
    const auto [w, h] = GENERATE(std::pair(3, 3), std::pair(7, 4), std::pair(5, 12), std::pair(16, 16));
    check_shape(adjacency_of(asyncopt::ring{w}), {2}, w / 2);
    check_shape(adjacency_of(asyncopt::torus{w, h}), {4}, w / 2 + h / 2);
    check_shape(adjacency_of(asyncopt::x_net{w, h}), {8}, std::max(w / 2, h / 2));
    check_shape(adjacency_of(asyncopt::complete{w}), {static_cast<std::size_t>(w - 1)}, 1);
    const int depth = std::min(w, 8);
    check_shape(adjacency_of(asyncopt::hypercube{1 << depth}), {static_cast<std::size_t>(depth)}, depth);
    check_shape(adjacency_of(asyncopt::binary_tree{(1 << depth) - 1}), {1, 2, 3}, 2 * (depth - 1));
    check_shape(adjacency_of(asyncopt::binary_tree{1 << depth}), {1, 2, 3}, 2 * depth - 1);
    check_shape(adjacency_of(asyncopt::graph{{1}, {0, 2}, {1}}), {1, 2}, 2);
}

TEST_CASE("a random graph is connected, has four neighbours each, and a logarithmic diameter") {
    const std::uint64_t seed = GENERATE(0U, 1U, 2U);
    check_shape(adjacency_of(asyncopt::random_graph{5, seed}), {4}, 1);
    const adjacency lists = adjacency_of(asyncopt::random_graph{500, seed});
    CHECK(degrees_of(lists) == std::set<std::size_t>{4});
    CHECK((diameter_of(lists) >= 6 && diameter_of(lists) <= 10)); // Moore's bound is 6
    CHECK(lists != adjacency_of(asyncopt::random_graph{500, seed + 1}));
}

TEST_CASE("a grid of any size wraps as division says") {
    starling::random_stream random(1);
    for (int trial = 0; trial < 3000; ++trial) {
        const auto w = static_cast<int>(1 + random.below(std::int64_t{1} << random.below(27)));
        const auto h = static_cast<int>(1 + random.below(trial % 2 == 0 ? 100'000'000 / w : 1));
        const auto cell = static_cast<int>(random.below(h) * w + (trial % 3 == 0 ? w - 1 : random.below(w)));
        const asyncopt::x_net grid{w, h};
        std::multiset<int> expected;
        std::multiset<int> found;
        for (int place = 0; place < 9; ++place) {
            if (place != 4)
                expected.insert((cell / w + h + place / 3 - 1) % h * w + (cell % w + w + place % 3 - 1) % w);
            if (place < 8) found.insert(grid.neighbor(cell, place));
        }
        REQUIRE(found == expected);
    }
}

TEST_CASE("a topology that cannot be is refused by its value") {
    CHECK(has(error_of([] { asyncopt::hypercube{1000}; }), "cells = 1000 is not a power of two; use 512 or 1024"));
    CHECK(has(error_of([] { asyncopt::torus{0, 4}; }), "asyncopt::torus: width = 0"));
    CHECK(has(error_of([] { asyncopt::x_net{4, -1}; }), "height = -1"));
    CHECK(has(error_of([] { asyncopt::x_net{100'000, 100'000}; }), "cells = 10000000000"));
    CHECK(has(error_of([] { asyncopt::ring{0}; }), "cells = 0"));
    CHECK(has(error_of([] { asyncopt::random_graph{4}; }), "cells = 4"));
    CHECK(has(error_of([] { asyncopt::graph{{1}, {0, 2}}; }), "neighbour 1 of cell 1 is 2; use 0 to 1"));
}
