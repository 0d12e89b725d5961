// Searches the stripe likelihood on MPI ranks at two levels, as the paper did: groups of ranks evaluate points with no
// barrier between them, and each group shares the wedge and the stars of one evaluation.
//
//     mpirun -n 9 fit_stripe_mpi astronomy_parameters-11-small.txt stars-11.txt 4 [evaluations]

#include "../arguments.hpp"
#include "likelihood.hpp"
#include "survey.hpp"

#include <asyncopt/mpi.hpp>
#include <asyncopt/updaters/differential_evolution.hpp>

#include <Eigen/Core>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iomanip>
#include <iostream>

namespace asyncopt = starling::asyncopt;

namespace {

bool fit_in_groups(const examples::arguments& arguments) {
    const auto settings = stripe::read_settings(arguments.text(0));
    const stripe::likelihood whole(settings.wedge, stripe::read_stars(arguments.text(1)));
    const int group_size = arguments.number(2, 1);

    const auto share_of = [&](MPI_Comm group) {
        int member = 0;
        MPI_Comm_rank(group, &member);
        stripe::likelihood share = whole;
        share.keep_share(static_cast<std::size_t>(member), static_cast<std::size_t>(group_size));
        return [share, group](asyncopt::point p) {
            Eigen::ArrayXd integrals = share.integrals(p);
            MPI_Allreduce(MPI_IN_PLACE, integrals.data(), static_cast<int>(integrals.size()), MPI_DOUBLE, MPI_SUM,
                          group);
            double value = share.given(p, integrals);
            MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, group);
            return value;
        };
    };
    const auto result =
        asyncopt::maximize(asyncopt::on_groups(share_of, group_size), asyncopt::box(settings.parameters),
                           asyncopt::differential_evolution{},
                           {.max_evaluations = arguments.number<std::int64_t>(3, 20'000), .progress = true});

    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank != 0) return true;
    const double alone = whole(result.x);
    std::cout << std::setprecision(16) << result << "\none rank alone gives " << alone << " there\n";
    return std::abs(result.value - alone) < 1e-12;
}

} // namespace

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    const int status = examples::arguments(argc, argv)
                           .run("fit_stripe_mpi PARAMETERS STARS GROUP_SIZE [EVALUATIONS]", 3, 4, fit_in_groups);
    MPI_Finalize();
    return status;
}
