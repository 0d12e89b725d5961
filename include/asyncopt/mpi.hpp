#pragma once

// Needs MPI, so no other umbrella header includes it.

#include <asyncopt/executors/mpi_executor.hpp>
#include <asyncopt/executors/mpi_islands.hpp>
