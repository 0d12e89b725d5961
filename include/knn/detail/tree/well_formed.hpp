#pragma once

#include <knn/detail/query/point_store.hpp>
#include <knn/detail/tree/layout.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace starling::knn::detail {

/// False if a row is out of range or has been seen before.
inline bool mark_new(std::span<const std::uint32_t> rows, std::vector<bool>& seen) {
    for (const std::uint32_t row : rows) {
        if (row >= seen.size() || seen[row]) return false;
        seen[row] = true;
    }
    return true;
}

/// Whether every search stays inside the arrays and ends, and every row with data gets its answer.
template <real Scalar>
bool is_well_formed(const tree_layout<Scalar>& tree) {
    const std::span<const std::uint32_t> rows = tree.store.rows.span();
    std::vector<std::uint8_t> depth(tree.nodes.size());
    std::vector<bool> seen(tree.store.size + tree.store.missing);
    std::size_t points = 0;
    for (std::size_t i = tree.nodes.size(); i-- > 0;) {
        const node& n = tree.nodes[i];
        if (n.children == 0 || n.children > lanes || depth[i] >= max_depth ||
            (depth[i] == 0 && i + 1 != tree.nodes.size()))
            return false;
        for (std::size_t lane = 0; lane < n.children; ++lane) {
            const std::size_t first = n.first[lane];
            if (n.count[lane] == 0) {
                if (first >= i || tree.nodes[first].parent != i || tree.nodes[first].lane != lane) return false;
                depth[first] = depth[i] + 1;
                continue;
            }
            points += n.count[lane];
            if (points > tree.store.size || first + n.count[lane] > rows.size()) return false;
            if (!mark_new(rows.subspan(first, n.count[lane]), seen)) return false;
        }
    }
    return points == tree.store.size &&
           rows.size() - static_cast<std::size_t>(std::ranges::count(rows, no_row)) == points;
}

} // namespace starling::knn::detail
