#pragma once

#include <algorithm>
#include <atomic>
#include <concepts>
#include <cstddef>
#include <exception>

namespace starling::support {

/// The numbers from `begin` up to `end`, which are the `number`-th such piece of a loop.
struct piece {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::size_t number = 0;
};

constexpr std::size_t pieces_in(std::size_t size, std::size_t piece_size) {
    return (size + piece_size - 1) / piece_size;
}

constexpr std::size_t round_up(std::size_t size, std::size_t multiple) {
    return pieces_in(size, multiple) * multiple;
}

/// Hands out the pieces of a loop, each to one thread.
class piece_queue {
public:
    piece_queue(std::size_t size, std::size_t piece_size) : size_(size), piece_size_(piece_size) {}

    /// Takes the next piece, if one is left.
    bool take(piece& next) {
        const std::size_t number = taken_.fetch_add(1, std::memory_order_relaxed);
        next = {number * piece_size_, std::min(size_, (number + 1) * piece_size_), number};
        return next.begin < size_;
    }

    void cancel() { taken_.store(pieces_in(size_, piece_size_), std::memory_order_relaxed); }

private:
    std::size_t size_;
    std::size_t piece_size_;
    std::atomic<std::size_t> taken_ = 0;
};

/// Runs `work(queue)` on up to `threads` OpenMP threads, which share the pieces of [0, size). The first exception
/// stops the others and is thrown here.
template <std::invocable<piece_queue&> Work>
void share_pieces(std::size_t size, std::size_t piece_size, [[maybe_unused]] int threads, const Work& work) {
    piece_queue queue(size, piece_size);
#ifdef _OPENMP
    const int team = static_cast<int>(std::min(pieces_in(size, piece_size), static_cast<std::size_t>(threads)));
    if (team > 1) {
        std::exception_ptr failure;
        std::atomic_flag failed;
#pragma omp parallel num_threads(team)
        try {
            work(queue);
        } catch (...) {
            queue.cancel();
            if (!failed.test_and_set()) failure = std::current_exception();
        }
        if (failure) std::rethrow_exception(failure);
        return;
    }
#endif
    work(queue);
}

/// The same for work that keeps nothing from one piece to the next.
template <std::invocable<piece> Work>
void for_each_piece(std::size_t size, std::size_t piece_size, int threads, const Work& work) {
    share_pieces(size, piece_size, threads, [&](piece_queue& queue) {
        for (piece next; queue.take(next);) work(next);
    });
}

} // namespace starling::support
