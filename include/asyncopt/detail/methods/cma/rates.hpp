#pragma once

#include <Eigen/Core>

#include <algorithm>
#include <array>
#include <cmath>

namespace starling::asyncopt::detail {

/// The default population of CMA-ES.
inline Eigen::Index cma_population(Eigen::Index dimension) {
    return 4 + static_cast<Eigen::Index>(3 * std::log(static_cast<double>(dimension)));
}

/// The weights and learning rates of active CMA-ES, by the usual formulas.
struct cma_rates {
    Eigen::Index parents;    ///< mu
    Eigen::VectorXd weights; ///< by rank; the first mu are positive and sum to 1, the rest are negative
    double mass = 0;         ///< mu_eff
    double step_path = 0;    ///< c_sigma
    double damping = 0;      ///< d_sigma
    double shape_path = 0;   ///< c_c
    double rank_one = 0;     ///< c_1
    double rank_mu = 0;      ///< c_mu

    cma_rates(Eigen::Index dimension, Eigen::Index population, bool diagonal)
        : parents(population / 2), weights(population) {
        const auto n = static_cast<double>(dimension);
        const auto lambda = static_cast<double>(population);
        std::array<double, 2> sums{}; // of the good weights and of the bad
        std::array<double, 2> squares{};
        for (Eigen::Index i = 0; i < population; ++i) {
            weights[i] = std::log((lambda + 1) / 2 / static_cast<double>(i + 1));
            sums[i < parents ? 0 : 1] += std::abs(weights[i]);
            squares[i < parents ? 0 : 1] += weights[i] * weights[i];
        }
        mass = sums[0] * sums[0] / squares[0];
        step_path = (mass + 2) / (n + mass + 3);
        damping = 1 + 2 * std::max(0.0, std::sqrt((mass - 1) / (n + 1)) - 1) + step_path;
        shape_path = (4 + mass / n) / (n + 4 + 2 * mass / n);
        const double haste = diagonal ? (n + 2) / 3 : 1; // a diagonal has fewer entries to learn
        rank_one = haste * 2 / ((n + 1.3) * (n + 1.3) + mass);
        rank_mu = std::min(1 - rank_one, haste * 2 * (mass + 1 / mass - 1.75) / ((n + 2) * (n + 2) + mass));
        const double bad_mass = sums[1] * sums[1] / squares[1];
        const double bad_total =
            std::min({1 + rank_one / rank_mu, 1 + 2 * bad_mass / (mass + 2), (1 - rank_one - rank_mu) / (n * rank_mu)});
        for (Eigen::Index i = 0; i < population; ++i) weights[i] *= i < parents ? 1 / sums[0] : bad_total / sums[1];
    }
};

} // namespace starling::asyncopt::detail
