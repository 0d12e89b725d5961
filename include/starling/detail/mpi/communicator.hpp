#pragma once

#include <starling/error.hpp>
#include <starling/support/require.hpp>
#include <starling/support/text.hpp>

// MPI's C++ bindings have left the standard, and would need another library.
#ifndef OMPI_SKIP_MPICXX
#define OMPI_SKIP_MPICXX
#endif
#include <mpi.h>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <exception>
#include <memory>
#include <string>
#include <string_view>

namespace starling::detail::mpi {

/// MPI counts are `int`, so longer messages go in pieces of this size. Tests lower it.
#ifdef STARLING_MPI_PIECE
inline constexpr std::size_t piece_bytes = STARLING_MPI_PIECE;
#else
inline constexpr std::size_t piece_bytes = std::size_t{1} << 30U;
#endif

/// Calls `use(offset, count)` for each piece of a message.
template <std::invocable<std::size_t, int> Use>
void for_each_piece(std::size_t bytes, const Use& use) {
    for (std::size_t at = 0; at < bytes; at += piece_bytes)
        use(at, static_cast<int>(std::min(piece_bytes, bytes - at)));
}

inline void check(int code) {
    if (code == MPI_SUCCESS) return;
    std::array<char, MPI_MAX_ERROR_STRING> text{};
    int length = 0;
    MPI_Error_string(code, text.data(), &length);
    throw error(support::concat("MPI failed: ", text.data()));
}

/// An exception as text, which `raise` throws again as the same kind.
inline std::string describe(const std::exception_ptr& thrown) {
    try {
        std::rethrow_exception(thrown);
    } catch (const argument_error& problem) {
        return support::concat("a", problem.what());
    } catch (const file_error& problem) {
        return support::concat("f", problem.what());
    } catch (const stopped_error& problem) {
        return support::concat("s", problem.what());
    } catch (const std::exception& problem) {
        return support::concat("e", problem.what());
    } catch (...) {
        return "esomething that is not a std::exception was thrown";
    }
}

[[noreturn]] inline void raise(std::string_view described, int rank) {
    const std::string message = support::concat("rank ", rank, ": ", described.substr(1));
    if (described.starts_with('a')) throw argument_error(message);
    if (described.starts_with('f')) throw file_error(message);
    if (described.starts_with('s')) throw stopped_error(message);
    throw error(message);
}

/// A communicator of our own, so that the user's messages never meet ours. Copies share it.
class communicator {
public:
    /// Collective. The ranks that give one `color` get one communicator; without it, all do.
    communicator(std::string_view call, MPI_Comm given, int color = -1)
        : handle_(new MPI_Comm(MPI_COMM_NULL), release) {
        int started = 0;
        MPI_Initialized(&started);
        support::require(started != 0, call, ": MPI has not been started; call MPI_Init first");
        support::require(given != MPI_COMM_NULL, call, ": the communicator is MPI_COMM_NULL");
        check(color < 0 ? MPI_Comm_dup(given, handle_.get()) : MPI_Comm_split(given, color, 0, handle_.get()));
        check(MPI_Comm_rank(get(), &rank_));
        check(MPI_Comm_size(get(), &size_));
    }

    [[nodiscard]] MPI_Comm get() const { return *handle_; }
    [[nodiscard]] int rank() const { return rank_; }
    [[nodiscard]] int size() const { return size_; }

    void broadcast(std::string& text, int root) const {
        unsigned long long size = text.size();
        check(MPI_Bcast(&size, 1, MPI_UNSIGNED_LONG_LONG, root, get()));
        text.resize(size);
        for_each_piece(text.size(),
                       [&](std::size_t at, int count) { check(MPI_Bcast(&text[at], count, MPI_CHAR, root, get())); });
    }

    /// Collective. If `action` throws on any rank, the lowest such rank's error is thrown on all.
    template <std::invocable Action>
    void together(const Action& action) const {
        std::string problem;
        try {
            action();
        } catch (...) {
            problem = describe(std::current_exception());
        }
        int first = problem.empty() ? size_ : rank_;
        check(MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, get()));
        if (first == size_) return;
        broadcast(problem, first);
        raise(problem, first);
    }

private:
    /// An object in `main` outlives the call of MPI_Finalize there.
    static void release(MPI_Comm* handle) {
        const std::unique_ptr<MPI_Comm> owned(handle);
        int ended = 0;
        MPI_Finalized(&ended);
        if (ended == 0 && *owned != MPI_COMM_NULL) MPI_Comm_free(owned.get());
    }

    std::shared_ptr<MPI_Comm> handle_;
    int rank_ = 0;
    int size_ = 1;
};

} // namespace starling::detail::mpi
