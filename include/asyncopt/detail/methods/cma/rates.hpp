#pragma once

#include <Eigen/Core>

#include <algorithm>
#include <array>
#include <cmath>

namespace starling::asyncopt::detail {

/// The default population of CMA-ES: lambda = 4 + floor(3 ln n).
inline Eigen::Index cma_population(Eigen::Index dimension) {
    return 4 + static_cast<Eigen::Index>(3 * std::log(static_cast<double>(dimension)));
}

/// The recombination weights and learning rates of active CMA-ES, in n dimensions with the population lambda:
///   w_i     ~ ln((lambda + 1) / 2) - ln i,    mu = floor(lambda / 2),    mu_eff = 1 / sum_{i <= mu} w_i^2
///   c_sigma = (mu_eff + 2) / (n + mu_eff + 3)
///   d_sigma = 1 + 2 max(0, sqrt((mu_eff - 1) / (n + 1)) - 1) + c_sigma
///   c_c     = (4 + mu_eff / n) / (n + 4 + 2 mu_eff / n)
///   c_1     = 2 / ((n + 1.3)^2 + mu_eff)
///   c_mu    = min(1 - c_1, 2 (mu_eff + 1 / mu_eff - 1.75) / ((n + 2)^2 + mu_eff))
/// The negative weights, whose own mu_eff is mu_neg, sum to
///   -min(1 + c_1 / c_mu, 1 + 2 mu_neg / (mu_eff + 2), (1 - c_1 - c_mu) / (n c_mu)),
/// which keeps C positive definite. A diagonal C (sep-CMA-ES) has fewer entries to learn, so c_1 and c_mu are (n + 2) /
/// 3 times as large.
struct cma_rates {
    Eigen::Index mu;         ///< the number of parents
    Eigen::VectorXd weights; ///< by rank; the first mu are positive and sum to 1, the rest are negative
    double mu_eff = 0;       ///< the variance-effective number of parents
    double c_sigma = 0;      ///< the learning rate of the step size's evolution path
    double d_sigma = 0;      ///< the damping of the step size
    double c_c = 0;          ///< the learning rate of the covariance's evolution path
    double c_1 = 0;          ///< that of the rank-one update
    double c_mu = 0;         ///< that of the rank-mu update

    cma_rates(Eigen::Index dimension, Eigen::Index population, bool diagonal)
        : mu(population / 2), weights(population) {
        const auto n = static_cast<double>(dimension);
        const auto lambda = static_cast<double>(population);
        std::array<double, 2> sums{}; // of the positive weights and of the negative
        std::array<double, 2> squares{};
        for (Eigen::Index i = 0; i < population; ++i) {
            weights[i] = std::log((lambda + 1) / 2 / static_cast<double>(i + 1));
            sums[i < mu ? 0 : 1] += std::abs(weights[i]);
            squares[i < mu ? 0 : 1] += weights[i] * weights[i];
        }
        mu_eff = sums[0] * sums[0] / squares[0];
        c_sigma = (mu_eff + 2) / (n + mu_eff + 3);
        d_sigma = 1 + 2 * std::max(0.0, std::sqrt((mu_eff - 1) / (n + 1)) - 1) + c_sigma;
        c_c = (4 + mu_eff / n) / (n + 4 + 2 * mu_eff / n);
        const double speed_up = diagonal ? (n + 2) / 3 : 1;
        c_1 = speed_up * 2 / ((n + 1.3) * (n + 1.3) + mu_eff);
        c_mu = std::min(1 - c_1, speed_up * 2 * (mu_eff + 1 / mu_eff - 1.75) / ((n + 2) * (n + 2) + mu_eff));
        const double mu_neg = sums[1] * sums[1] / squares[1];
        const double negative_sum =
            std::min({1 + c_1 / c_mu, 1 + 2 * mu_neg / (mu_eff + 2), (1 - c_1 - c_mu) / (n * c_mu)});
        for (Eigen::Index i = 0; i < population; ++i) weights[i] *= i < mu ? 1 / sums[0] : negative_sum / sums[1];
    }
};

} // namespace starling::asyncopt::detail
