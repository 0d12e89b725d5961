// Two of six workers kill themselves. It needs an MPI with ULFM.

#include <tests/mpi/squares.hpp>

#include <asyncopt/executors/mpi_executor.hpp>
#include <asyncopt/updaters/differential_evolution.hpp>

#include <chrono>
#include <csignal>
#include <iostream>
#include <string_view>
#include <thread>

int main(int argc, char** argv) {
    namespace asyncopt = starling::asyncopt;
    MPI_Init(&argc, &argv);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    auto work_or_die = [&, calls = 0]() mutable {
        if (rank % 3 == 2 && ++calls == 3 * rank) static_cast<void>(std::raise(SIGKILL));
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    };

    bool right = false;
    if (argv[argc - 1] == std::string_view("chores")) {
        support::squares source;
        asyncopt::mpi_executor{}.run(
            source, [&](const auto& job, asyncopt::worker_id) { return work_or_die(), job.id * job.id; });
        right = source.has_each_once();
    } else {
        const auto cost = [&](asyncopt::point x) { return work_or_die(), x.squaredNorm(); };
        const auto found = asyncopt::minimize(asyncopt::on_ranks(cost), asyncopt::box(3, -5, 5),
                                              asyncopt::differential_evolution{.population = 20},
                                              asyncopt::optimistic{}, {.max_evaluations = 100'000, .target = 1e-8});
        right = found.value <= 1e-8 && found.value == found.x.squaredNorm();
    }
    if (rank == 0) std::cerr << (right ? "ended correctly\n" : "ended wrongly\n");
    MPI_Finalize();
    return 0;
}
