#pragma once

#include <tests/support/test.hpp>

#include <starling/detail/mpi/collectives.hpp>

#include <cstdint>

namespace support {

inline int rank() {
    int number = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &number);
    return number;
}

inline int ranks() {
    int count = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &count);
    return count;
}

inline bool is_last() {
    return rank() == ranks() - 1;
}

inline std::int64_t summed(std::int64_t own) {
    MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    return own;
}

} // namespace support
