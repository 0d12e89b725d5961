// The lowest-energy arrangement of 13 atoms under the Lennard-Jones potential: 33 coordinates, well over a thousand
// local minima, and a known answer, the icosahedron.

#include <asyncopt/asyncopt.hpp>

#include <iomanip>
#include <iostream>

namespace asyncopt = starling::asyncopt;

namespace {

constexpr int atoms = 13;
constexpr double icosahedron = -44.326801;

double energy(asyncopt::point x) {
    // The first atom sits at the origin, the second on the x axis, and the third in the xy plane.
    Eigen::Matrix<double, 3, atoms> at = Eigen::Matrix<double, 3, atoms>::Zero();
    at(0, 1) = x[0];
    at.col(2).head<2>() = x.segment<2>(1);
    at.rightCols<atoms - 3>().reshaped() = x.tail<3 * (atoms - 3)>();
    double sum = 0;
    for (int i = 0; i < atoms; ++i) {
        for (int j = 0; j < i; ++j) {
            const double square = (at.col(i) - at.col(j)).squaredNorm();
            const double attraction = 1 / (square * square * square);
            sum += 4 * attraction * (attraction - 1);
        }
    }
    return sum;
}

} // namespace

int main() {
    std::cout << "Arranging 13 atoms for the least energy. The best known is " << std::setprecision(8) << icosahedron
              << ".\n"
              << std::flush;
    const auto result = asyncopt::minimize(
        energy, asyncopt::box(3 * atoms - 6, -2.0, 2.0),
        {.max_evaluations = 2'000'000, .target = icosahedron, .seed = 1, .threads = 1, .progress = true});
    std::cout << "Energy " << result.value << " after " << result.evaluations << " evaluations"
              << (result.reason == asyncopt::stop_reason::target ? ": the icosahedron.\n" : ".\n");
}
