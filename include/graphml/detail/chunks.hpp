#pragma once

#include <graphml/detail/run_context.hpp>
#include <starling/detail/function_ref.hpp>
#include <starling/detail/linalg/product.hpp>
#include <starling/support/parallel.hpp>
#include <starling/support/stop.hpp>
#include <starling/support/threads.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <condition_variable>
#include <cstddef>
#include <map>
#include <mutex>

// Parallel loops over rows, in chunks that fit the cache. A thread takes a piece of 16 chunks at a time. Where the
// chunks lie, and the order of every sum, do not depend on the number of threads.
namespace starling::graphml::detail {

struct chunk {
    Index first = 0;
    Index size = 0;

    [[nodiscard]] Index end() const { return first + size; }
};

inline constexpr Index chunk_rows = 20 * tile_rows;
inline constexpr std::size_t piece_rows = 16 * chunk_rows;

/// The context of a call with these options. Throws if it has been stopped already.
template <class Options>
run_context context_of(std::string_view call, const Options& options) {
    throw_if_stopped(call, options.stop);
    return {call, thread_count(call, options.threads), options.stop};
}

/// The chunks that one thread works on.
class chunk_queue {
public:
    /// `piece_done` gets the number of each piece after its last chunk.
    chunk_queue(piece_queue& pieces, const run_context& run, function_ref<void(std::size_t)> piece_done)
        : pieces_(&pieces), run_(&run), piece_done_(piece_done) {}

    /// Takes the next chunk, if one is left. Throws stopped_error if the call has been stopped.
    [[gnu::noinline]] bool take(chunk& next) {
        throw_if_stopped(run_->call, run_->stop);
        if (rest_.begin == rest_.end) {
            if (rest_.end > 0) piece_done_(rest_.number);
            if (!pieces_->take(rest_)) return false;
        }
        next = {static_cast<Index>(rest_.begin), std::min(chunk_rows, static_cast<Index>(rest_.end - rest_.begin))};
        rest_.begin += static_cast<std::size_t>(next.size);
        return true;
    }

private:
    piece_queue* pieces_;
    const run_context* run_;
    function_ref<void(std::size_t)> piece_done_;
    piece rest_;
};

inline void on_each_thread(Index rows, const run_context& run, function_ref<void(piece_queue&)> work) {
    share_pieces(static_cast<std::size_t>(rows), piece_rows, run.threads, work);
}

/// Each thread calls `work` once, which makes its buffers and then takes chunks until none is left.
[[gnu::noinline]] inline void for_chunks(Index rows, const run_context& run, function_ref<void(chunk_queue&)> work) {
    on_each_thread(rows, run, [&](piece_queue& pieces) {
        const auto nothing = [](std::size_t /*piece*/) {};
        chunk_queue chunks(pieces, run, nothing);
        work(chunks);
    });
}

/// Calls `work` with the number of each row, on several threads.
template <class Work>
void for_rows(Index rows, const run_context& run, const Work& work) {
    for_chunks(rows, run, [&](chunk_queue& chunks) {
        for (chunk c; chunks.take(c);) {
            for (Index i = c.first; i < c.end(); ++i) work(i);
        }
    });
}

/// The sum of numbered terms in the order of their numbers, whichever thread brings them first.
template <real T>
class ordered_sum {
public:
    ordered_sum(Index height, Index width, int threads)
        : total_(height, width), most_waiting_(static_cast<std::size_t>(
                                     std::min<Index>(Index{8} * threads, 20'000'000 / (height * width + 1)))) {}

    /// Leaves zeros in `term`.
    void add(std::size_t number, panel<T>& term) {
        std::unique_lock lock(mutex_);
        advanced_.wait(lock, [&] { return next_ == number || waiting_.size() < most_waiting_ || cancelled_; });
        if (next_ != number) {
            waiting_[number] = term;
            term = panel<T>(term.rows(), term.columns());
            return;
        }
        add_next(term);
        for (; !waiting_.empty() && waiting_.begin()->first == next_; waiting_.erase(waiting_.begin()))
            add_next(waiting_.begin()->second);
        advanced_.notify_all();
    }

    /// Lets no thread wait for a term that will never come.
    void cancel() {
        const std::scoped_lock lock(mutex_);
        cancelled_ = true;
        advanced_.notify_all();
    }

    [[nodiscard]] const panel<double>& total() const { return total_; }

private:
    void add_next(const panel<T>& term) {
        for (Index i = 0; i < term.rows(); ++i) {
            add_numbers(term.data(i), term.columns(), total_.data(i));
            std::fill_n(term.data(i), term.padded_columns(), T{});
        }
        ++next_;
    }

    panel<double> total_;
    std::size_t most_waiting_;
    std::size_t next_ = 0;
    std::map<std::size_t, panel<T>> waiting_;
    bool cancelled_ = false;
    std::mutex mutex_;
    std::condition_variable advanced_;
};

/// The same as for_chunks, for work that adds each chunk's share to a panel. Returns the sum over all chunks.
template <real T>
panel<double> sum_chunks(Index rows, const run_context& run, Index height, Index width,
                         function_ref<void(chunk_queue&, const panel<T>&)> work) {
    ordered_sum<T> sum(height, width, run.threads);
    on_each_thread(rows, run, [&](piece_queue& pieces) {
        try {
            panel<T> term(height, width);
            const auto submit = [&](std::size_t number) { sum.add(number, term); };
            chunk_queue chunks(pieces, run, submit);
            work(chunks, term);
        } catch (...) {
            sum.cancel();
            throw;
        }
    });
    return sum.total();
}

/// The same for a symmetric sum, such as a Gram matrix, of which `work` adds only the upper triangle.
template <real T>
Eigen::MatrixXd symmetric_sum(Index rows, const run_context& run, Index size,
                              function_ref<void(chunk_queue&, const panel<T>&)> work) {
    const panel<double> upper = sum_chunks<T>(rows, run, size, size, work);
    Eigen::MatrixXd full(size, size);
    for (Index i = 0; i < size; ++i) {
        for (Index j = i; j < size; ++j) full(i, j) = full(j, i) = upper.data(i)[j];
    }
    return full;
}

} // namespace starling::graphml::detail
