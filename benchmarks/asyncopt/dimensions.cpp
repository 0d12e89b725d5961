// The default optimiser in many dimensions, beside Starling's other updaters.

#include "../measure.hpp"
#include "benchmarks.hpp"
#include "problems.hpp"
#include "simulated.hpp"

#include <asyncopt/asyncopt.hpp>
#include <asyncopt/runtime.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iostream>
#include <limits>
#include <string>
#include <vector>

namespace bench {
namespace {

namespace asyncopt = starling::asyncopt;

/// Infinity if the budget does not solve it.
double evaluations_to_solve(const problem& task, const char* updater, std::int64_t budget, std::uint64_t seed) {
    const auto found =
        asyncopt::minimize(task.error, task.space, asyncopt::any_updater{.kind = updater},
                           {.max_evaluations = budget, .target = task.solved_at, .seed = seed, .threads = 1});
    return found.value <= task.solved_at ? static_cast<double>(found.evaluations)
                                         : std::numeric_limits<double>::infinity();
}

} // namespace

void dimensions(const std::filesystem::path& /*results*/) {
    const std::vector rivals{"cma_es", "l_shade", "differential_evolution", "particle_swarm"};
    print_row({"evaluations to 1e-8", "dimension", "portfolio", "best other"});
    for (const int dimension : {50, 100, 101, 300, 1000}) {
        for (const problem& task : smooth_three(dimension)(1)) {
            const std::int64_t budget = 10'000 * std::int64_t{dimension};
            const double own = evaluations_to_solve(task, "portfolio", budget, 1);
            const auto half = std::lround(std::min(own / 2, static_cast<double>(budget)));
            const double other = std::ranges::min(for_seeds(static_cast<int>(rivals.size()), [&](std::uint64_t n) {
                return evaluations_to_solve(task, rivals[n - 1], half, 1);
            }));
            print_row(
                {task.name, concat(dimension), fixed(own, 0), std::isfinite(other) ? fixed(other, 0) : "over half"});
        }
    }
}

void cluster(const std::filesystem::path& /*results*/) {
    const auto costs = for_seeds(
        20, [](std::uint64_t seed) { return evaluations_to_solve(lennard_jones_13(), "portfolio", 200'000, seed); });
    std::cout << "13 Lennard-Jones atoms: solved from "
              << std::ranges::count_if(costs, [](double cost) { return std::isfinite(cost); })
              << " of 20 seeds within 200,000 evaluations; the median is " << fixed(median(costs), 0) << '\n';
}

} // namespace bench
