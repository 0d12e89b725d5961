// Runs one fitness, updater and validator on threads, the simulator, MPI ranks or a pool.
//
//     everywhere threads | simulator | mpi | serve FOLDER | work CREDENTIALS

#include "../arguments.hpp"
#include "fitness.hpp"

#include <asyncopt/executors/simulator.hpp>
#include <asyncopt/mpi.hpp>
#include <asyncopt/nats.hpp>
#include <asyncopt/updaters/differential_evolution.hpp>

#include <iostream>
#include <stdexcept>
#include <string>

namespace asyncopt = starling::asyncopt;

namespace {

bool fit_decay(const examples::arguments& given) {
    const asyncopt::differential_evolution updater{.population = 20};
    const asyncopt::optimistic validator;
    const asyncopt::options options{.max_evaluations = 20'000, .target = 1e-10, .threads = 4};
    const auto minimize = [&](const auto& where) {
        return asyncopt::minimize(where, decay::space(), updater, validator, options);
    };
    const auto show = [](const asyncopt::solution<Eigen::VectorXd>& best) {
        std::cout << "misfit " << best.value << " at " << best.x.transpose() << '\n';
        return best.value <= 1e-10;
    };

    const std::string& back_end = given.text(0);
    if (back_end == "threads") return show(minimize(decay::misfit));
    if (back_end == "serve") return show(minimize(asyncopt::nats_pool{.folder = given.text(1), .name = "decay"}));
    if (back_end == "work")
        return asyncopt::nats_worker{.credentials = given.text(1), .name = "decay"}.run(decay::misfit, decay::space()) >
               0;
    if (back_end == "mpi") {
        MPI_Init(nullptr, nullptr);
        const auto result = minimize(asyncopt::on_ranks(decay::misfit));
        MPI_Finalize();
        return show(result);
    }
    if (back_end != "simulator") throw std::runtime_error("there is no back end named " + back_end);
    asyncopt::search search(decay::space(), updater, validator, {.max_evaluations = 20'000, .target = 1e-10});
    asyncopt::simulator{.workers = 50, .loss = 0.1}.run(
        search, [](const auto& job, asyncopt::worker_id) { return decay::misfit(job.x); });
    return show(search.best().value_or(asyncopt::solution<Eigen::VectorXd>{}));
}

} // namespace

int main(int argc, char** argv) {
    return examples::arguments(argc, argv)
        .run("everywhere threads | simulator | mpi | serve FOLDER | work CREDENTIALS", 1, 2, fit_decay);
}
