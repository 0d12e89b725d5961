#pragma once

#include <starling/detail/mpi/communicator.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace starling::detail::mpi {

template <class T>
concept reducible = std::same_as<T, double> || std::same_as<T, std::int64_t>;

template <reducible T>
MPI_Datatype type_of() {
    return std::same_as<T, double> ? MPI_DOUBLE : MPI_INT64_T;
}

/// Replaces each value by `operation` over all ranks.
template <reducible T>
void reduce(const communicator& ranks, std::vector<T>& values, MPI_Op operation) {
    for_each_piece(values.size(), [&](std::size_t at, int count) {
        check(MPI_Allreduce(MPI_IN_PLACE, &values[at], count, type_of<T>(), operation, ranks.get()));
    });
}

template <reducible T>
T reduced(const communicator& ranks, T value, MPI_Op operation) {
    check(MPI_Allreduce(MPI_IN_PLACE, &value, 1, type_of<T>(), operation, ranks.get()));
    return value;
}

/// Each value's sum over the lower ranks.
inline std::vector<std::int64_t> sums_below(const communicator& ranks, std::vector<std::int64_t> values) {
    check(MPI_Exscan(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_INT64_T, MPI_SUM, ranks.get()));
    if (ranks.rank() == 0) std::ranges::fill(values, 0); // MPI leaves these undefined
    return values;
}

/// Every rank's values, rank after rank. All give equally many.
template <reducible T>
std::vector<T> gathered(const communicator& ranks, const std::vector<T>& own) {
    std::vector<T> all(own.size() * static_cast<std::size_t>(ranks.size()));
    const auto count = static_cast<int>(own.size());
    check(MPI_Allgather(own.data(), count, type_of<T>(), all.data(), count, type_of<T>(), ranks.get()));
    return all;
}

} // namespace starling::detail::mpi
