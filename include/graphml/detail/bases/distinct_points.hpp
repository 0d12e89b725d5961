#pragma once

#include <graphml/detail/bases/content_hash.hpp>
#include <graphml/detail/chunks.hpp>
#include <starling/matrix.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace starling::graphml::detail {

/// The distinct rows of a matrix, numbered in the order of their first copies.
struct distinct_points {
    row_list number_of; ///< each row's
    row_list firsts;    ///< the first row with each number
    row_list counts;    ///< the rows with each number
};

/// By a hash table with linear probing. It makes each -0 a 0.
template <lazy = void>
distinct_points find_distinct(row_matrix<float>& x, const run_context& run) {
    std::vector<std::uint64_t> hashes(static_cast<std::size_t>(x.rows()));
    for_rows(x.rows(), run, [&](Index i) {
        x.row(i).array() += 0.F;
        hashes[static_cast<std::size_t>(i)] =
            hash_bytes(0, &x(i, 0), static_cast<std::size_t>(x.cols()) * sizeof(float));
    });
    std::vector<int> table(std::bit_ceil(2 * hashes.size()), -1);
    distinct_points found{row_list(x.rows()), row_list(x.rows()), row_list::Zero(x.rows())};
    int size = 0;
    for (int i = 0; i < x.rows(); ++i) {
        throw_if_stopped(run.call, run.stop);
        const std::size_t last = table.size() - 1;
        std::size_t slot = hashes[static_cast<std::size_t>(i)] & last;
        while (table[slot] >= 0 && x.row(found.firsts[table[slot]]) != x.row(i)) slot = (slot + 1) & last;
        if (table[slot] < 0) found.firsts[table[slot] = size++] = i;
        ++found.counts[found.number_of[i] = table[slot]];
    }
    found.firsts.conservativeResize(size);
    found.counts.conservativeResize(size);
    return found;
}

} // namespace starling::graphml::detail
