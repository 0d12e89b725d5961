// What the optimiser itself costs in time and memory.

#include "../measure.hpp"
#include "benchmarks.hpp"
#include "pagmo_problem.hpp"
#include "problems.hpp"

#include <asyncopt/asyncopt.hpp>

#include <pagmo/algorithms/de.hpp>
#include <pagmo/population.hpp>

#include <algorithm>
#include <cstdint>
#include <iostream>
#include <string>
#include <vector>

namespace bench {
namespace {

namespace asyncopt = starling::asyncopt;
using asyncopt::functions::sphere;

/// Short enough that no population has shrunk into denormal numbers, which are slow.
constexpr unsigned run_length = 50'000;

template <asyncopt::updater_for<asyncopt::box> Updater>
double starling_nanoseconds(const Updater& updater, std::uint64_t seed) {
    const asyncopt::options options{.max_evaluations = run_length, .seed = seed, .threads = 1};
    return seconds_of([&] { asyncopt::minimize(sphere{}, sphere::space(10), updater, options); }) * 1e9 / run_length;
}

double pagmo_nanoseconds(unsigned seed) {
    const sphere f;
    const asyncopt::box space = sphere::space(10);
    unsigned long long evaluations = 0;
    const double seconds = seconds_of([&] {
        const pagmo::population start(pagmo_problem<const sphere>{&f, &space}, 100, seed);
        evaluations = pagmo::de(run_length / 100 - 1, 0.8, 0.9, 2, 0, 0, seed).evolve(start).get_problem().get_fevals();
    });
    return seconds * 1e9 / static_cast<double>(evaluations);
}

/// The whole time of a run of 10,000 d evaluations, the fitness's own included, for each of them.
void report_portfolio() {
    print_row({"portfolio, 100,000 evaluations", "ns each"});
    for (const problem& task : classic_five(10)(1)) {
        const asyncopt::options options{.max_evaluations = 100'000, .seed = 1, .threads = 1};
        print_row(
            {task.name, fixed(seconds_of([&] { asyncopt::minimize(task.error, task.space, options); }) * 1e4, 0)});
    }
}

template <asyncopt::updater_for<asyncopt::box> Updater>
void report_memory(const std::string& name, const Updater& updater) {
    std::vector<std::string> row{name};
    double peak = 0;
    const auto watch = [&](const asyncopt::evaluation<Eigen::VectorXd>& e) {
        if (e.number % 10'000 == 0) peak = std::max(peak, resident_megabytes());
        if (e.number == 100'000 || e.number == 1'000'000 || e.number == 10'000'000) row.push_back(fixed(peak, 1));
    };
    asyncopt::minimize(sphere::shifted(10, 1), sphere::space(10), updater,
                       {.max_evaluations = 10'000'000, .threads = 1}, watch);
    print_row(row);
}

} // namespace

void overhead(const std::filesystem::path& /*results*/) {
    std::vector<double> ours;
    std::vector<double> theirs;
    for (unsigned seed = 1; seed <= 41; ++seed) {
        ours.push_back(starling_nanoseconds(asyncopt::differential_evolution{}, seed));
        theirs.push_back(pagmo_nanoseconds(seed));
    }
    print_row({"Sphere, d = 10", "ns each"});
    print_row({"pagmo de", fixed(median(theirs), 0)});
    print_row({"differential evolution", fixed(median(ours), 0)});
    print_row({"particle swarm", fixed(starling_nanoseconds(asyncopt::particle_swarm{}, 1), 0)});
    print_row({"genetic search", fixed(starling_nanoseconds(asyncopt::genetic_search{}, 1), 0)});
    print_row({"L-SHADE", fixed(starling_nanoseconds(asyncopt::l_shade{}, 1), 0)});
    print_row({"CMA-ES", fixed(starling_nanoseconds(asyncopt::cma_es{}, 1), 0)});
    print_row({"portfolio", fixed(starling_nanoseconds(asyncopt::portfolio{}, 1), 0)});
    std::cout << "differential evolution takes " << fixed(median(ours) / median(theirs), 2) << " of pagmo's time\n";
    report_portfolio();
}

void memory(const std::filesystem::path& /*results*/) {
    print_row({"peak MB, by evaluation", "1e5", "1e6", "1e7"});
    report_memory("differential evolution", asyncopt::differential_evolution{});
    report_memory("portfolio", asyncopt::portfolio{});
}

} // namespace bench
