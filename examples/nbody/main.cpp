// Fits the mass, radius and age of a disrupted dwarf galaxy to the histogram of its stream.
// No observed histogram is at hand, so one is planted: simulated from known parameters, with other random bodies.

#include "../arguments.hpp"
#include "dwarf.hpp"

#include <asyncopt/minimize.hpp>

#include <algorithm>
#include <cstdint>
#include <iomanip>
#include <iostream>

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

    // Every evaluation has the same random bodies, so a point always gives the same residuals.
    const auto misfits = [&](asyncopt::point x) { return nbody::misfits(stream(x, seed), observed, bodies); };
    const auto found = asyncopt::minimize([&](asyncopt::point x) { return asyncopt::residuals(misfits(x)); }, space,
                                          {.max_evaluations = budget, .seed = seed, .progress = true});

    const double at_planted = misfits(planted).square().sum();
    std::cout << std::setprecision(3) << "chi-square of " << found.residuals.size() << " bins: " << found.value
              << " at the fit, " << at_planted << " at the planted parameters\n";
    if (!found.fit || !found.fit->converged || found.value > at_planted) {
        std::cout << "The fit has not converged: " << found << "\nTry more evaluations or another seed.\n";
        return false;
    }
    std::cout << "\nparameter  planted   fitted    error\n";
    for (Eigen::Index i = 0; i < 3; ++i) {
        std::cout << std::left << std::setw(9) << space[i].name << std::right << std::setw(9) << planted[i]
                  << std::setw(9) << found.x[i] << std::setw(9) << found.fit->standard_errors[i]
                  << (std::ranges::count(found.fit->undetermined, space[i].name) > 0 ? "  not determined\n" : "\n");
    }
    std::cout << "\ncorrelations\n" << found.fit->correlations << '\n';
    return true;
}

} // namespace

int main(int argc, char** argv) {
    return examples::arguments(argc, argv).run("fit_dwarf [EVALUATIONS [SEED]]", 0, 2, fit_dwarf);
}
