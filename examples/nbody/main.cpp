// Fits the mass, radius and age of a disrupted dwarf galaxy to the histogram of its stream.
// No observed histogram is at hand, so one is planted: simulated from known parameters, with other random bodies.

#include "../arguments.hpp"
#include "dwarf.hpp"

#include <asyncopt/minimize.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iomanip>
#include <iostream>
#include <tuple>
#include <utility>
#include <vector>

namespace {

namespace asyncopt = starling::asyncopt;
using asyncopt::parameter;

bool fit_dwarf(const examples::arguments& given) {
    const auto budget = given.number<std::int64_t>(0, 600);
    const auto seed = given.number<std::uint64_t>(1, 1);
    constexpr Eigen::Index bodies = 600;
    const asyncopt::box space{parameter::logarithmic("mass", 2, 60), parameter::logarithmic("radius", 0.08, 0.8),
                              parameter::real("age", 1, 6)};
    const auto stream = [](asyncopt::point x, std::uint64_t draw) {
        return nbody::histogram(nbody::disrupt({x[0], x[1], x[2]}, bodies, starling::random_stream(draw)));
    };

    const Eigen::Vector3d planted(12, 0.2, 4);
    starling::random_stream draws(~seed);
    Eigen::ArrayXd observed = stream(planted, draws()) / 16;
    for (int i = 1; i < 16; ++i) observed += stream(planted, draws()) / 16;

    // Each evaluation draws its own bodies, so the fitness is noisy.
    std::vector<std::pair<Eigen::VectorXd, double>> tried;
    const auto fit = asyncopt::minimize(
        [&](asyncopt::point x, const asyncopt::context& job) { return nbody::distance(stream(x, job.seed), observed); },
        space, {.max_evaluations = budget, .seed = seed, .noisy = true, .progress = true},
        [&](const asyncopt::evaluation<Eigen::VectorXd>& e) { tried.emplace_back(e.x, e.result.value()); });

    double chance = 0;
    for (int i = 0; i < 16; ++i) chance += nbody::distance(stream(planted, draws()), observed) / 16;
    std::cout << std::setprecision(3) << "mean distance in degrees: " << fit.value << " at the fit, " << chance
              << " at the planted parameters\n\nparameter  planted   fitted    error   as close as the planted ones\n";

    // A point that comes as close as the truth does on average is one that this histogram cannot rule out.
    bool accounted = true;
    for (Eigen::Index i = 0; i < 3; ++i) {
        double low = planted[i];
        double high = planted[i];
        for (const auto& [x, distance] : tried) {
            if (distance <= chance) std::tie(low, high) = std::pair(std::min(low, x[i]), std::max(high, x[i]));
        }
        const double error = fit.x[i] / planted[i] - 1;
        const bool determined = low >= 0.9 * planted[i] && high <= 1.1 * planted[i];
        std::cout << std::left << std::setw(9) << space[i].name << std::right << std::setw(9) << planted[i]
                  << std::setw(9) << fit.x[i] << std::setw(8) << std::lround(100 * error) << "%   " << low << " to "
                  << high << (determined ? "\n" : ": not determined to 10%\n");
        accounted = accounted && (std::abs(error) <= 0.1 || (fit.x[i] >= low && fit.x[i] <= high));
    }
    return accounted;
}

} // namespace

int main(int argc, char** argv) {
    return examples::arguments(argc, argv).run("fit_dwarf [EVALUATIONS [SEED]]", 0, 2, fit_dwarf);
}
