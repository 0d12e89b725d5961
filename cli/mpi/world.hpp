#pragma once

#include "exit_status.hpp"

#include <starling/error.hpp>
#include <starling/support/text.hpp>

// MPI's C++ bindings have left the standard, and would need another library.
#ifndef OMPI_SKIP_MPICXX
#define OMPI_SKIP_MPICXX
#endif
#include <mpi.h>

#include <concepts>
#include <exception>
#include <string>

// The ranks of MPI_COMM_WORLD. MPI ends the program if one of these calls fails.
namespace starling::cli::world {

inline int rank() {
    int own = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &own);
    return own;
}

inline int size() {
    int ranks = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    return ranks;
}

/// Collective. For a short text, such as a path or a message.
inline void broadcast(std::string& text, int root) {
    auto length = static_cast<int>(text.size());
    MPI_Bcast(&length, 1, MPI_INT, root, MPI_COMM_WORLD);
    text.resize(static_cast<std::string::size_type>(length));
    MPI_Bcast(text.data(), length, MPI_CHAR, root, MPI_COMM_WORLD);
}

/// Collective. If `action` throws on any rank, all throw the lowest such rank's message, and so exit with one status.
template <std::invocable Action>
void run_on_all(const Action& action) {
    std::string message;
    exit_status status = exit_status::done;
    try {
        action();
    } catch (const std::exception& problem) {
        const bool misuse = dynamic_cast<const argument_error*>(&problem) != nullptr;
        status = misuse ? exit_status::wrong_usage : exit_status::failed;
        message = support::concat("rank ", rank(), ": ", problem.what());
    }
    int first = status == exit_status::done ? size() : rank();
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (first == size()) return;
    broadcast(message, first);
    MPI_Bcast(&status, sizeof status, MPI_BYTE, first, MPI_COMM_WORLD);
    if (status == exit_status::wrong_usage) throw argument_error(message);
    throw error(message);
}

} // namespace starling::cli::world
