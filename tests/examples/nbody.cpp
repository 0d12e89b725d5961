#include <tests/support/test.hpp>

#include <examples/nbody/dwarf.hpp>

#include <cmath>
#include <numbers>

TEST_CASE("a Plummer sphere has its known energy and stays in equilibrium") {
    starling::random_stream random(1);
    nbody::bodies sphere = nbody::plummer_sphere({.mass = 3, .radius = 0.5, .age = 0}, 1000, random);
    const auto kinetic = [&] { return 3 * sphere.velocity.square().sum() / 1000 / 2; };
    const double expected = 3 * std::numbers::pi / 64 * 3 * 3 / 0.5;
    CHECK(std::abs(kinetic() / expected - 1) < 0.1);
    const auto share_inside = [&] {
        return static_cast<double>((sphere.place.square().rowwise().sum() < 0.5 * 0.5).count()) / 1000;
    };
    const nbody::bodies start = sphere;
    sphere.evolve(1, 50, [](const nbody::vectors<double>& place) { return nbody::own_pull(place, 3, 0.05); });
    CHECK(std::abs(kinetic() / expected - 1) < 0.1);
    // Bodies that stood still or flew free would keep their energy too. 2^-1.5 of the mass is within the radius.
    CHECK((sphere.place - start.place).abs().mean() > 0.2);
    CHECK(std::abs(share_inside() - std::pow(2, -1.5)) < 0.06);
}

TEST_CASE("an orbit keeps its angular momentum about the axis, and runs backwards") {
    nbody::bodies dwarf = nbody::dwarf_today();
    const auto spin = [&] { return dwarf.place(0) * dwarf.velocity(1) - dwarf.place(1) * dwarf.velocity(0); };
    const double before = spin();
    dwarf.evolve(-4, 1000, nbody::galaxy_pull);
    CHECK((dwarf.velocity - nbody::dwarf_today().velocity).matrix().norm() > 10);
    CHECK(std::abs(spin() / before - 1) < 1e-12);
    dwarf.evolve(4, 1000, nbody::galaxy_pull);
    CHECK(dwarf.place.isApprox(nbody::dwarf_today().place, 1e-9));
}

TEST_CASE("misfits count the bodies in equal shares of the observed histogram") {
    const Eigen::Array4d observed(0, 0.25, 0.75, 0);
    CHECK(nbody::misfits(observed, observed, 600).abs().maxCoeff() < 1e-12);
    // All 24 bodies lie beyond the last bin's start, which should have one.
    CHECK(nbody::misfits(Eigen::Array4d(0, 0, 0, 1), observed, 24).tail(2).isApprox(Eigen::Array2d(-1, 23)));
}
