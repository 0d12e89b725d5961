#pragma once

#include <starling/detail/function_ref.hpp>
#include <starling/support/parallel.hpp>
#include <starling/support/stop.hpp>
#include <starling/support/threads.hpp>

#include <cstddef>
#include <stop_token>
#include <string_view>

namespace starling::knn::detail {

using starling::detail::function_ref;

/// The name, threads and stop token of one long call, and the parallel loops that use them.
class call_context {
public:
    /// `stop` must outlive it. Throws if `threads` is out of range, or a stop has been requested already.
    [[gnu::noinline]] call_context(std::string_view call, int threads, const std::stop_token& stop)
        : call_(call), threads_(support::thread_count(call, threads)), stop_(&stop) {
        throw_if_stopped();
    }

    call_context(std::string_view, int, std::stop_token&&) = delete;

    [[nodiscard]] std::string_view call() const { return call_; }
    [[nodiscard]] std::size_t threads() const { return static_cast<std::size_t>(threads_); }

    void throw_if_stopped() const {
        if (stop_->stop_requested()) [[unlikely]]
            throw_stopped();
    }

    /// As support::share_pieces. `work` has to look for a stop itself.
    [[gnu::noinline]] void share_pieces(std::size_t size, std::size_t piece_size,
                                        function_ref<void(support::piece_queue&)> work) const {
        support::share_pieces(size, piece_size, threads_, work);
    }

    /// As support::for_each_piece. It looks for a stop before each piece.
    [[gnu::noinline]] void for_each_piece(std::size_t size, std::size_t piece_size,
                                          function_ref<void(support::piece)> work) const {
        share_pieces(size, piece_size, [&](support::piece_queue& queue) {
            for (support::piece next; queue.take(next); work(next)) throw_if_stopped();
        });
    }

private:
    /// Out of line, so that the message is not built inside hot loops.
    [[gnu::cold, gnu::noinline]] void throw_stopped() const { support::throw_if_stopped(call_, *stop_); }

    std::string_view call_;
    int threads_;
    const std::stop_token* stop_;
};

} // namespace starling::knn::detail
