#pragma once

#include "sky.hpp"
#include "survey.hpp"

#include <asyncopt/point.hpp>

#include <Eigen/Core>

#include <cmath>
#include <cstddef>
#include <vector>

namespace stripe {

/// A smooth halo and some tidal streams, for one set of parameters.
///
/// Along a line of sight the squared distance from the galactic centre, or from a stream's axis, is a parabola in the
/// distance from the Sun. So all nodes of the blur are worked out together, as arrays.
class galaxy {
public:
    galaxy(const starling::asyncopt::point& p, int stripe) : q_(p[0]), r0_(p[1]), shares_(1 + (p.size() - 2) / 6) {
        shares_[0] = 1;
        for (Eigen::Index j = 1; j < shares_.size(); ++j) {
            const auto s = p.segment<6>(6 * j - 4); // epsilon, mu, R, theta, phi, sigma
            shares_[j] = std::exp(s[0]);
            streams_.push_back({s[2] * stripe_direction(stripe, s[1], 0), direction(s[4] / degree, 90 - s[3] / degree),
                                -1 / (2 * s[5] * s[5])});
        }
        shares_ /= shares_.sum();
    }

    /// The share of the stars in the halo, then in each stream.
    [[nodiscard]] const Eigen::ArrayXd& shares() const { return shares_; }

    /// Adds `scale` times each part's blurred density at distance `r` in direction `u` to `sums`.
    void observe(const Eigen::Vector3d& u, double r, const blur& nodes, double scale, Eigen::ArrayXd& sums) const {
        const auto& s = nodes.stretch;
        const double flattened = u.x() * u.x() + u.y() * u.y() + u.z() * u.z() / (q_ * q_);
        const auto m =
            ((flattened * r * r * s - 2 * sun_to_centre * u.x() * r) * s + sun_to_centre * sun_to_centre).sqrt();
        const Eigen::Array<double, Eigen::Dynamic, 1, 0, 256> radius = m;
        sums[0] += scale * (nodes.weight / (radius * (radius + r0_).cube())).sum();

        for (Eigen::Index j = 1; const stream& tube : streams_) {
            const Eigen::Vector3d ray = r * (u - u.dot(tube.axis) * tube.axis);
            const Eigen::Vector3d centre = tube.centre - tube.centre.dot(tube.axis) * tube.axis;
            const auto exponent = (tube.sharpness * ray.squaredNorm() * s - 2 * tube.sharpness * ray.dot(centre)) * s +
                                  tube.sharpness * centre.squaredNorm();
            // Densities below 1e-260 count as 0: denormal numbers are slow.
            sums[j++] += scale * (nodes.weight * (exponent.max(-600.0).exp() - 1e-260).max(0.0)).sum();
        }
    }

private:
    struct stream {
        Eigen::Vector3d centre;
        Eigen::Vector3d axis;
        double sharpness; ///< -1 / (2 sigma^2)
    };

    double q_;
    double r0_;
    Eigen::ArrayXd shares_;
    std::vector<stream> streams_;
};

/// How well parameters explain the stars of a stripe: the mean of log10 P(star), to be maximised.
class likelihood {
public:
    /// Uses every `stride`-th star.
    likelihood(const grid& wedge, const std::vector<star>& stars, std::size_t stride = 1)
        : stripe_(wedge.stripe), nodes_(wedge.nodes) {
        for (std::size_t i = 0; i < stars.size(); i += stride) {
            stars_.push_back({direction(stars[i].l, stars[i].b), stars[i].r, efficiency(stars[i].r)});
        }
        all_stars_ = stars_.size();
        for (int i = 0; i < wedge.g.steps; ++i) {
            const double near = distance_at(wedge.g.at(i));
            const double far = distance_at(wedge.g.at(i + 1));
            shells_.push_back(
                {(near + far) / 2, efficiency((near + far) / 2) * (far * far * far - near * near * near) / 3});
        }
        const double length = (wedge.mu.at(1) - wedge.mu.at(0)) * degree;
        for (int k = 0; k < wedge.nu.steps; ++k) {
            const double height = std::sin(wedge.nu.at(k + 1) * degree) - std::sin(wedge.nu.at(k) * degree);
            for (int j = 0; j < wedge.mu.steps; ++j) {
                beams_.push_back(
                    {stripe_direction(stripe_, wedge.mu.at(j + 0.5), wedge.nu.at(k + 0.5)), length * height});
            }
        }
    }

    /// Keeps one of `parts` equal shares of the stars and of the wedge. The shares' integrals add up, and so do their
    /// likelihoods for the whole integrals.
    void keep_share(std::size_t part, std::size_t parts) {
        const auto thin = [&](auto& all) {
            std::erase_if(all, [&, first = all.data()](const auto& one) {
                return static_cast<std::size_t>(&one - first) % parts != part;
            });
        };
        thin(stars_);
        thin(beams_);
    }

    /// Each part's observed density, integrated over the wedge.
    [[nodiscard]] Eigen::ArrayXd integrals(const starling::asyncopt::point& p) const {
        const galaxy model(p, stripe_);
        Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(model.shares().size());
        for (const beam& b : beams_) {
            for (const shell& s : shells_) model.observe(b.u, s.r, nodes_, b.solid_angle * s.weight, sums);
        }
        return sums;
    }

    /// The likelihood, for given integrals.
    [[nodiscard]] double given(const starling::asyncopt::point& p, const Eigen::ArrayXd& integrals) const {
        const galaxy model(p, stripe_);
        const Eigen::ArrayXd scales = model.shares() / integrals;
        Eigen::ArrayXd densities(scales.size());
        double sum = 0;
        for (const sighting& star : stars_) {
            densities.setZero();
            model.observe(star.u, star.r, nodes_, star.efficiency, densities);
            sum += std::log10((scales * densities).sum());
        }
        return sum / static_cast<double>(all_stars_);
    }

    double operator()(const starling::asyncopt::point& p) const { return given(p, integrals(p)); }

private:
    struct sighting {
        Eigen::Vector3d u;
        double r;
        double efficiency;
    };
    struct beam {
        Eigen::Vector3d u;
        double solid_angle;
    };
    struct shell {
        double r;
        double weight; ///< volume per solid angle, times efficiency
    };

    int stripe_;
    blur nodes_;
    std::size_t all_stars_ = 0;
    std::vector<sighting> stars_;
    std::vector<beam> beams_;
    std::vector<shell> shells_;
};

} // namespace stripe
