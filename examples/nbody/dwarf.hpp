#pragma once

#include "galaxy.hpp"

#include <starling/random.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace nbody {

struct dwarf {
    double mass;
    double radius; ///< Plummer's scale
    double age;    ///< how long it has been orbiting
};

/// An even number of bodies from a Plummer sphere at rest at the origin. They come in opposite pairs, with one pair in
/// each equal share of the mass, which makes a stream vary less from draw to draw.
inline bodies plummer_sphere(const dwarf& model, Eigen::Index count, starling::random_stream& random) {
    const auto direction = [&] {
        const Eigen::Array<double, 1, 3> any{random.normal(), random.normal(), random.normal()};
        return (any / std::sqrt(any.square().sum())).eval();
    };
    bodies sphere{vectors<double>(count, 3), vectors<double>(count, 3)};
    for (Eigen::Index i = 0; i < count; i += 2) {
        const double within = 0.99 * (static_cast<double>(i) + 2 * random.uniform()) / static_cast<double>(count);
        const double r = model.radius / std::sqrt(std::pow(within, -2.0 / 3) - 1);
        double q = random.uniform(); // a share of the escape speed, whose density goes as q^2 (1 - q^2)^3.5
        while (0.1 * random.uniform() > q * q * std::pow(1 - q * q, 3.5)) q = random.uniform();
        sphere.place.row(i) = r * direction();
        sphere.velocity.row(i) = q * std::sqrt(2 * model.mass / std::hypot(r, model.radius)) * direction();
        sphere.place.row(i + 1) = -sphere.place.row(i);
        sphere.velocity.row(i + 1) = -sphere.velocity.row(i);
    }
    return sphere;
}

/// The bodies' pull on one another, summed over all pairs. Floats are enough, and twice as many fit a vector.
inline vectors<double> own_pull(const vectors<double>& place, double mass, double softening) {
    const Eigen::Index count = place.rows();
    const vectors<float> near = (place.rowwise() - place.row(0)).cast<float>();
    const auto soft = static_cast<float>(softening * softening);
    vectors<double> pull(count, 3);
    Eigen::ArrayXf weight(count);
    for (Eigen::Index i = 0; i < count; ++i) {
        const auto gap = [&](int axis) { return near.col(axis) - near(i, axis); };
        weight = (gap(0).square() + gap(1).square() + gap(2).square() + soft).rsqrt().cube();
        for (int axis = 0; axis < 3; ++axis) pull(i, axis) = (gap(axis) * weight).sum();
    }
    return mass / static_cast<double>(count) * pull;
}

/// Puts the dwarf back along its orbit and lets it fall to today. A dense one needs shorter steps, so the time that
/// this takes varies a hundredfold.
inline bodies disrupt(const dwarf& model, Eigen::Index count, starling::random_stream random) {
    const double crossing = std::sqrt(std::pow(model.radius, 3) / model.mass);
    const auto steps = static_cast<int>(std::ceil(model.age / std::clamp(crossing / 8, 0.001, 0.005)));
    bodies centre = dwarf_today();
    centre.evolve(-model.age, steps, galaxy_pull);
    bodies stars = plummer_sphere(model, count, random);
    stars.place.rowwise() += centre.place.row(0);
    stars.velocity.rowwise() += centre.velocity.row(0);
    stars.evolve(model.age, steps, [&](const vectors<double>& place) -> vectors<double> {
        return galaxy_pull(place) + own_pull(place, model.mass, model.radius / 6);
    });
    return stars;
}

inline constexpr double bin_degrees = 1;

/// The share of the bodies in each degree of stream longitude: the angle from the dwarf in its orbit's plane, as seen
/// from the Galaxy's centre.
inline Eigen::ArrayXd histogram(const bodies& stars) {
    const bodies centre = dwarf_today();
    const Eigen::RowVector3d out = centre.place.row(0).matrix().normalized();
    const Eigen::RowVector3d speed = centre.velocity.row(0);
    const Eigen::RowVector3d ahead = (speed - speed.dot(out) * out).normalized();
    Eigen::ArrayXd shares = Eigen::ArrayXd::Zero(std::lround(360 / bin_degrees));
    for (const auto star : stars.place.rowwise()) {
        const double degrees = std::atan2(star.matrix().dot(ahead), star.matrix().dot(out)) * 180 / std::numbers::pi;
        shares[std::min(shares.size() - 1, static_cast<Eigen::Index>((degrees + 180) / bin_degrees))] += 1;
    }
    return shares / shares.sum();
}

/// Two histograms compared in 24 bins that each hold an equal share of the `observed` one, in units of the error of
/// counting that many bodies.
inline Eigen::ArrayXd misfits(const Eigen::ArrayXd& model, const Eigen::ArrayXd& observed, Eigen::Index count) {
    constexpr Eigen::Index bins = 24;
    Eigen::ArrayXd shares = Eigen::ArrayXd::Zero(bins);
    double before = 0; // in bins
    for (Eigen::Index degree = 0; degree < model.size(); ++degree) {
        const double after = before + bins * observed[degree];
        if (after == before) shares[std::min(bins - 1, static_cast<Eigen::Index>(before))] += model[degree];
        for (Eigen::Index bin = 0; bin < bins && after > before; ++bin) {
            const auto start = static_cast<double>(bin);
            shares[bin] +=
                model[degree] * std::max(0.0, std::min(after, start + 1) - std::max(before, start)) / (after - before);
        }
        before = after;
    }
    return (bins * shares - 1) * std::sqrt(static_cast<double>(count) / bins);
}

} // namespace nbody
