#pragma once

#include <asyncopt/point.hpp>
#include <asyncopt/spaces/box.hpp>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace bench {

struct problem {
    std::string name;
    std::function<double(const starling::asyncopt::point&)> error; ///< 0 at the optimum
    starling::asyncopt::box space;
    double solved_at = 1e-8;
};

/// The problems for one seed. Each call makes new ones, since pagmo's cannot be shared between threads.
using suite = std::function<std::vector<problem>(std::uint64_t seed)>;

/// Sphere, Ackley, Griewank, Rastrigin and Rosenbrock, with the optimum moved by the seed.
suite classic_five(int dimension);

/// An ellipsoid along the axes with a condition of 1e6, the coupled quadratic sum_i (sum_{j <= i} x_j)², and
/// Rosenbrock.
suite smooth_three(int dimension);

/// The energy of 13 atoms in a cube of side 4, over that of the icosahedron.
problem lennard_jones_13();

suite cec_2013(unsigned dimension);
suite cec_2014(unsigned dimension);

/// NIST's regressions, by their excess over the certified sum. Lanczos1 is left out: its sum is rounding error.
suite nist_regressions();

} // namespace bench
