#pragma once

#include <Eigen/Core>

#include <cmath>
#include <concepts>

// Lengths are in kpc and times in Gyr. With G = 1, a unit of mass is 222,288 suns.
namespace nbody {

/// One body per row.
template <std::floating_point Real>
using vectors = Eigen::Array<Real, Eigen::Dynamic, 3>;

/// The pull of a fixed Milky Way: a Hernquist bulge, a Miyamoto-Nagai disc and a logarithmic halo.
inline vectors<double> galaxy_pull(const vectors<double>& place) {
    constexpr double bulge_mass = 1.5e5;
    constexpr double bulge_radius = 0.7;
    constexpr double disc_mass = 4.5e5;
    constexpr double disc_radius = 6.5;
    constexpr double disc_height = 0.26;
    constexpr double halo_speed = 150;
    constexpr double halo_core = 12;

    vectors<double> pull(place.rows(), 3);
    for (Eigen::Index i = 0; i < place.rows(); ++i) {
        const double flat = place(i, 0) * place(i, 0) + place(i, 1) * place(i, 1);
        const double z = place(i, 2);
        const double r = std::sqrt(flat + z * z);
        const double height = std::sqrt(z * z + disc_height * disc_height);
        const double reach = flat + (disc_radius + height) * (disc_radius + height);
        const double disc = disc_mass / (reach * std::sqrt(reach));
        const double round = bulge_mass / (r * (r + bulge_radius) * (r + bulge_radius)) +
                             halo_speed * halo_speed / (r * r + halo_core * halo_core);
        pull.row(i) = -(round + disc) * place.row(i);
        pull(i, 2) -= disc * z * disc_radius / height;
    }
    return pull;
}

struct bodies {
    vectors<double> place;
    vectors<double> velocity;

    /// Leapfrog steps, drift-kick-drift. A negative `time` goes backwards.
    template <std::invocable<const vectors<double>&> Pull>
    void evolve(double time, int steps, const Pull& pull) {
        const double step = time / steps;
        for (int i = 0; i < steps; ++i) {
            place += step / 2 * velocity;
            velocity += step * pull(place);
            place += step / 2 * velocity;
        }
    }
};

/// Where the dwarf is today: an invented orbit, inclined to the disc.
inline bodies dwarf_today() {
    return {Eigen::RowVector3d(-20, -10, 23).array(), Eigen::RowVector3d(-160, 80, 110).array()};
}

} // namespace nbody
