// Tries two validators on 1,000 simulated volunteers, of whom 50 lie, before any real machine is used.

#include <asyncopt/asyncopt.hpp>

#include <iostream>

namespace asyncopt = starling::asyncopt;

int main() {
    const auto cost = [](asyncopt::point x) { return (x.array() - 1).square().sum(); };
    const asyncopt::simulator volunteers{.workers = 1000,
                                         .delays = asyncopt::volunteer_like{},
                                         .loss = 0.1,
                                         .liars = {{.count = 50, .kind = asyncopt::lie::too_good}}};

    const auto solves = [&](const char* name, const auto& validator) {
        asyncopt::search search(asyncopt::box(10, -5, 5), asyncopt::differential_evolution{}, validator,
                                {.max_evaluations = 500'000, .target = 1e-8});
        const auto run = volunteers.run(search, [&](const auto& job, asyncopt::worker_id) { return cost(job.x); });
        std::cout << name << ": time " << run.time << ", " << run.jobs << " jobs, " << search.audit().checks
                  << " checks, " << search.audit().shut_out << " workers shut out\n";
        const auto& best = search.best();
        return best && cost(best->x) <= 1e-8;
    };
    return solves("optimistic", asyncopt::optimistic{}) && solves("pessimistic", asyncopt::pessimistic{}) ? 0 : 1;
}
