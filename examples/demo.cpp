// Thomson's problem: where do 24 equal charges come to rest on a sphere? The answer is known, a snub cube.

#include <asyncopt/asyncopt.hpp>

#include <cmath>
#include <iomanip>
#include <iostream>

namespace asyncopt = starling::asyncopt;

namespace {

constexpr Eigen::Index charges = 24;
constexpr double snub_cube = 223.347074052;

/// The parameters are each charge's latitude and longitude.
double energy(asyncopt::point angles) {
    Eigen::Matrix<double, 3, charges> at;
    double sum = 0;
    for (Eigen::Index i = 0; i < charges; ++i) {
        const double latitude = angles[2 * i];
        const double longitude = angles[2 * i + 1];
        at.col(i) << std::cos(latitude) * std::cos(longitude), std::cos(latitude) * std::sin(longitude),
            std::sin(latitude);
        for (Eigen::Index j = 0; j < i; ++j) sum += 1 / (at.col(i) - at.col(j)).norm();
    }
    return sum;
}

} // namespace

int main() {
    std::cout << std::fixed << std::setprecision(6)
              << "Placing 24 charges on a sphere, by 48 angles. The least possible energy is " << snub_cube << ".\n";
    const auto show = [](const asyncopt::evaluation<Eigen::VectorXd>& e) {
        if (!e.best || (e.number != 1 && e.number % 250 != 0)) return;
        std::cout << "evaluation " << std::setw(6) << e.number << "   energy " << e.best->value << '\n' << std::flush;
    };
    const auto result = asyncopt::minimize(energy, asyncopt::box(2 * charges, -4.0, 4.0),
                                           {.max_evaluations = 50'000, .target = snub_cube + 1e-6}, show);
    std::cout << "Found " << result.value << " in " << result.evaluations << " evaluations"
              << (result.reason == asyncopt::stop_reason::target ? ": the snub cube.\n" : ".\n");
    return 0;
}
