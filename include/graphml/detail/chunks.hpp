#pragma once

#include <starling/detail/linalg/product.hpp>
#include <starling/support/parallel.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <concepts>
#include <condition_variable>
#include <cstddef>
#include <map>
#include <mutex>
#include <span>
#include <type_traits>

// Loops over rows in chunks that fit the cache. Where the chunks lie, and the order of every sum, do not depend on the
// number of threads.
namespace starling::graphml::detail {

using namespace starling::detail;
using namespace starling::support;
using Eigen::Index;

struct chunk {
    Index first = 0;
    Index size = 0;
};

inline constexpr Index chunk_rows = 20 * tile_rows;
inline constexpr std::size_t piece_rows = 16 * chunk_rows;

template <std::invocable<chunk> Work>
void each_chunk_of(piece p, const Work& work) {
    const auto end = static_cast<Index>(p.end);
    for (auto first = static_cast<Index>(p.begin); first < end; first += chunk_rows) {
        work(chunk{first, std::min(chunk_rows, end - first)});
    }
}

/// Each thread calls `make()` once, for a function with buffers of its own, and then that for some of the chunks.
template <std::invocable Make>
void for_chunks(Index rows, int threads, const Make& make) {
    share_pieces(static_cast<std::size_t>(rows), piece_rows, threads, [&](piece_queue& queue) {
        auto work = make();
        for (piece p; queue.take(p);) each_chunk_of(p, [&](chunk c) { work(c); });
    });
}

/// The same for a function `work(chunk, part)` that adds to a panel of T. Returns the sum of the parts.
template <real T, std::invocable Make>
row_matrix<double> sum_chunks(Index rows, int threads, Index height, Index width, const Make& make) {
    row_matrix<double> total = row_matrix<double>::Zero(height, width);
    std::mutex mutex;
    std::condition_variable advanced;
    std::size_t turn = 0;
    std::map<std::size_t, row_matrix<T>> early; // parts that were done before their turn
    const auto most_early =
        static_cast<std::size_t>(std::min<Index>(Index{8} * threads, 20'000'000 / (height * width + 1)));
    bool failed = false;
    share_pieces(static_cast<std::size_t>(rows), piece_rows, threads, [&](piece_queue& queue) {
        auto work = make();
        const panel<T> part(height, width);
        try {
            for (piece p; queue.take(p); advanced.notify_all()) {
                part.view().setZero();
                each_chunk_of(p, [&](chunk c) { work(c, part); });
                std::unique_lock lock(mutex);
                advanced.wait(lock, [&] { return turn == p.number || early.size() < most_early || failed; });
                if (turn != p.number) {
                    early.emplace(p.number, part.view());
                    continue;
                }
                total += part.view().template cast<double>();
                for (++turn; early.contains(turn); ++turn)
                    total += early.extract(turn).mapped().template cast<double>();
            }
        } catch (...) {
            const std::scoped_lock lock(mutex);
            failed = true;
            advanced.notify_all();
            throw;
        }
    });
    return total;
}

/// X^T X for a tall X, whose chunks the function from `make()` writes: `fill(chunk, rows)`. That may return memory
/// which it will read next.
template <real T, std::invocable Make>
Eigen::MatrixXd gram_of(Index rows, Index columns, int threads, const Make& make) {
    const row_matrix<double> upper = sum_chunks<T>(rows, threads, columns, columns, [&] {
        return [fill = make(), x = panel<T>(chunk_rows, columns)](chunk c, const panel<T>& part) mutable {
            std::span<const float> ahead;
            if constexpr (std::is_void_v<decltype(fill(c, x))>) {
                fill(c, x);
            } else {
                ahead = fill(c, x);
            }
            multiply<T>(x.top(c.size).transpose(), x, part, product_kind::add_upper_triangle, ahead);
        };
    });
    return upper.selfadjointView<Eigen::Upper>();
}

} // namespace starling::graphml::detail
