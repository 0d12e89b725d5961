// A fitness with data of its own, named parameters and constraints: the lightest coil spring for a load.

#include <asyncopt/asyncopt.hpp>

#include <cmath>
#include <iostream>
#include <numbers>

namespace asyncopt = starling::asyncopt;
using asyncopt::parameter;

struct spring {
    double load = 200;           // N
    double least_travel = 0.03;  // m
    double allowed_stress = 6e8; // Pa
    double shear_modulus = 79e9; // Pa

    // All threads call this one object at once, so it changes nothing.
    asyncopt::outcome operator()(asyncopt::point x) const {
        const double wire = x[0];
        const double coil = x[1];
        const double turns = x[2];
        const double stress = 8 * load * coil / (std::numbers::pi * std::pow(wire, 3)) * (1 + 0.5 * wire / coil);
        const double travel = 8 * load * std::pow(coil, 3) * turns / (shear_modulus * std::pow(wire, 4));
        const double grams = 7.85e6 * std::pow(std::numbers::pi * wire / 2, 2) * coil * (turns + 2);
        return asyncopt::constrained(grams, {stress / allowed_stress - 1, 1 - travel / least_travel}); // each <= 0
    }
};

int main() {
    const asyncopt::box space{parameter::logarithmic("wire", 1e-4, 1e-2), parameter::real("coil", 0.01, 0.1),
                              parameter::integer("turns", 3, 30)};
    const auto result = asyncopt::minimize(spring{}, space, {.max_evaluations = 5000});
    std::cout << result.value << " g with " << result.x[space.index("turns")] << " turns\n";
    return result.violation == 0 ? 0 : 1;
}
