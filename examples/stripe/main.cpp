// Fits a halo and tidal streams to the stars of an SDSS stripe, from the bounds alone and on all cores.
//
//     fit_stripe astronomy_parameters-11-small.txt stars-11.txt [evaluations [seed]]

#include "../arguments.hpp"
#include "likelihood.hpp"
#include "survey.hpp"

#include <asyncopt/minimize.hpp>

#include <Eigen/Core>

#include <cstdint>
#include <iomanip>
#include <iostream>

namespace asyncopt = starling::asyncopt;

namespace {

stripe::grid coarsened(stripe::grid wedge, int g, int mu, int nu) {
    wedge.nodes = 32;
    wedge.g.steps = g;
    wedge.mu.steps = mu;
    wedge.nu.steps = nu;
    return wedge;
}

bool fit(const examples::arguments& arguments) {
    const auto settings = stripe::read_settings(arguments.text(0));
    const auto stars = stripe::read_stars(arguments.text(1));
    const asyncopt::box space(settings.parameters);

    // The search runs on a coarse grid and a quarter of the stars. A thin stream could slip between the grid's points,
    // and so claim stars at no cost; a constraint therefore has a second grid agree on every integral to within 1%.
    const stripe::likelihood coarse(coarsened(settings.wedge, 35, 40, 2), stars, 4);
    const stripe::likelihood witness(coarsened(settings.wedge, 29, 53, 3), {});
    const auto fitness = [&](asyncopt::point p) {
        const Eigen::ArrayXd integrals = coarse.integrals(p);
        const Eigen::ArrayXd disagreements = (integrals / witness.integrals(p)).log();
        return asyncopt::constrained(coarse.given(p, integrals), Eigen::ArrayXd(disagreements.square() - 1e-4));
    };
    const auto result = asyncopt::maximize(fitness, space,
                                           {.max_evaluations = arguments.number<std::int64_t>(2, 4000),
                                            .seed = arguments.number<std::uint64_t>(3, 1),
                                            .progress = true});

    const stripe::likelihood full(settings.wedge, stars);
    const double found = full(result.x);
    const double reference = full(Eigen::Map<const Eigen::VectorXd>(settings.reference.data(), space.dimension()));
    for (Eigen::Index i = 0; i < space.dimension(); ++i)
        std::cout << std::setw(10) << space[i].name << "  " << result.x[i] << '\n';
    std::cout << std::setprecision(16) << "on the full grid, this fit scores " << found
              << "\nand the file's own parameters   " << reference << '\n';
    return found > reference;
}

} // namespace

int main(int argc, char** argv) {
    return examples::arguments(argc, argv).run("fit_stripe PARAMETERS STARS [EVALUATIONS [SEED]]", 2, 4, fit);
}
