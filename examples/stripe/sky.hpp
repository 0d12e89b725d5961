#pragma once

#include <Eigen/Core>

#include <cmath>
#include <numbers>
#include <utility>

// The geometry and the survey's view of it. Lengths are in kpc, from the Sun, along the galactic axes.
namespace stripe {

inline constexpr double degree = std::numbers::pi / 180;
inline constexpr double sun_to_centre = 8.5;

inline Eigen::Vector3d direction(double longitude, double latitude) {
    const double level = std::cos(latitude * degree);
    return {std::cos(longitude * degree) * level, std::sin(longitude * degree) * level, std::sin(latitude * degree)};
}

/// The galactic direction of the coordinates (mu, nu) of an SDSS stripe.
inline Eigen::Vector3d stripe_direction(int stripe, double mu, double nu) {
    static const Eigen::Matrix3d equatorial_to_galactic{{-0.054875539726, -0.873437108010, -0.483834985808},
                                                        {0.494109453312, -0.444829589425, 0.746982251810},
                                                        {-0.867666135858, -0.198076386122, 0.455983795705}};
    constexpr double node = 95;
    Eigen::Vector3d u = direction(mu - node, nu);
    const auto turn = [](double& x, double& y, double angle) {
        const double c = std::cos(angle * degree);
        const double s = std::sin(angle * degree);
        y = s * std::exchange(x, c * x - s * y) + c * y;
    };
    turn(u.y(), u.z(), 2.5 * stripe - 25 - (stripe > 46 ? 180 : 0));
    turn(u.x(), u.y(), node);
    return equatorial_to_galactic * u;
}

inline double distance_at(double magnitude) {
    return std::pow(10, (magnitude - 14.2) / 5);
}

/// The share of the stars at a distance that the survey detects.
inline double efficiency(double distance) {
    return 0.9402 / (1 + std::exp(1.6171 * (5 * std::log10(distance) + 14.2 - 23.5877)));
}

/// The spread of the stars' brightness, as a weighted sum: a star seen at r truly lies at r * stretch[k].
struct blur {
    Eigen::ArrayXd stretch;
    Eigen::ArrayXd weight;

    /// Gauss-Legendre quadrature over three deviations of 0.6 magnitudes to each side.
    explicit blur(int nodes) : stretch(nodes), weight(nodes) {
        for (int k = 0; k < nodes; ++k) {
            double t = std::cos(std::numbers::pi * (k + 0.75) / (nodes + 0.5));
            double slope = 0;
            for (int round = 0; round < 8; ++round) { // Newton's method on the Legendre polynomial
                double value = 1;
                double below = 0;
                for (int n = 1; n <= nodes; ++n)
                    below = std::exchange(value, ((2 * n - 1) * t * value - (n - 1) * below) / n);
                slope = nodes * (t * value - below) / (t * t - 1);
                t -= value / slope;
            }
            const double normal = std::exp(-4.5 * t * t) / (0.6 * std::sqrt(2 * std::numbers::pi));
            stretch[k] = std::pow(10, 1.8 * t / 5);
            weight[k] = 1.8 * 2 / ((1 - t * t) * slope * slope) * std::pow(stretch[k], 3) * normal;
        }
    }
};

} // namespace stripe
