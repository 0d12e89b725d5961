#pragma once

#include <examples/stripe/sky.hpp>
#include <examples/stripe/survey.hpp>

#include <array>
#include <cmath>
#include <cstddef>
#include <vector>

namespace support {

/// The stripe likelihood straight from its definition, one node and one position at a time. All that does not depend
/// on the node is worked out beforehand, so that it is a fair opponent in a race too.
class scalar_galaxy {
public:
    scalar_galaxy(const stripe::grid& wedge, const std::vector<double>& p) : nodes_(wedge.nodes), q_(p[0]), r0_(p[1]) {
        for (std::size_t j = 2; j < p.size(); j += 6) {
            const Eigen::Vector3d c = p[j + 2] * stripe::stripe_direction(wedge.stripe, p[j + 1], 0);
            const double theta = p[j + 3];
            const double phi = p[j + 4];
            streams_.push_back({{c.x() - 8.5, c.y(), c.z()},
                                {std::sin(theta) * std::cos(phi), std::sin(theta) * std::sin(phi), std::cos(theta)},
                                1 / (2 * p[j + 5] * p[j + 5])});
            weights.push_back(std::exp(p[j]));
        }
    }

    void observe(const Eigen::Vector3d& u, double r, double scale, std::vector<double>& sums) const {
        const double squash = 1 / (q_ * q_);
        for (Eigen::Index k = 0; k < nodes_.weight.size(); ++k) {
            const double w = scale * nodes_.weight[k];
            const double x = r * nodes_.stretch[k] * u.x() - 8.5;
            const double y = r * nodes_.stretch[k] * u.y();
            const double z = r * nodes_.stretch[k] * u.z();
            const double m = std::sqrt(x * x + y * y + z * z * squash);
            sums[0] += w / (m * (m + r0_) * (m + r0_) * (m + r0_));
            for (std::size_t j = 1; const stream& s : streams_) {
                const double dx = x - s.centre[0];
                const double dy = y - s.centre[1];
                const double dz = z - s.centre[2];
                const double along = dx * s.axis[0] + dy * s.axis[1] + dz * s.axis[2];
                const double exponent = (along * along - dx * dx - dy * dy - dz * dz) * s.narrowness;
                sums[j++] += exponent > -600 ? w * std::exp(exponent) : 0;
            }
        }
    }

    std::vector<double> weights{1};

private:
    struct stream {
        std::array<double, 3> centre;
        std::array<double, 3> axis;
        double narrowness;
    };

    stripe::blur nodes_;
    double q_;
    double r0_;
    std::vector<stream> streams_;
};

inline double scalar_likelihood(const stripe::grid& wedge, const std::vector<stripe::star>& stars,
                                const std::vector<double>& p) {
    using stripe::degree;
    const scalar_galaxy model(wedge, p);
    std::vector<Eigen::Vector3d> directions;
    std::vector<double> solid_angles;
    for (int j = 0; j < wedge.mu.steps; ++j) {
        for (int k = 0; k < wedge.nu.steps; ++k) {
            directions.push_back(stripe::stripe_direction(wedge.stripe, wedge.mu.at(j + 0.5), wedge.nu.at(k + 0.5)));
            solid_angles.push_back((wedge.mu.at(j + 1) - wedge.mu.at(j)) * degree *
                                   (std::sin(wedge.nu.at(k + 1) * degree) - std::sin(wedge.nu.at(k) * degree)));
        }
    }
    std::vector<double> integrals(model.weights.size());
    for (int i = 0; i < wedge.g.steps; ++i) {
        const double a = stripe::distance_at(wedge.g.at(i));
        const double b = stripe::distance_at(wedge.g.at(i + 1));
        const double shell = stripe::efficiency((a + b) / 2) * (b * b * b - a * a * a) / 3;
        for (std::size_t n = 0; n < directions.size(); ++n)
            model.observe(directions[n], (a + b) / 2, shell * solid_angles[n], integrals);
    }
    double total = 0;
    std::vector<double> seen;
    for (const stripe::star& star : stars) {
        seen.assign(integrals.size(), 0);
        model.observe(stripe::direction(star.l, star.b), star.r, stripe::efficiency(star.r), seen);
        double probability = 0;
        double weight = 0;
        for (std::size_t j = 0; j < seen.size(); ++j) {
            probability += model.weights[j] * seen[j] / integrals[j];
            weight += model.weights[j];
        }
        total += std::log10(probability / weight);
    }
    return total / static_cast<double>(stars.size());
}

} // namespace support
