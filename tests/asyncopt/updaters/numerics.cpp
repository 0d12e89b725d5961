// The linear algebra inside CMA-ES and the descent, against plain sums and brute force.

#include <tests/support/optimization.hpp>

#include <asyncopt/detail/methods/cma/quadratic_regression.hpp>
#include <asyncopt/detail/methods/cma/run.hpp>
#include <asyncopt/detail/methods/common/operators.hpp>
#include <asyncopt/detail/methods/descent/run.hpp>

#include <Eigen/LU>

#include <algorithm>
#include <cmath>

namespace {

namespace detail = asyncopt::detail;

Eigen::MatrixXd noise(Eigen::Index rows, Eigen::Index columns, starling::random_stream& random) {
    return detail::normal_vector(rows * columns, random).reshaped(rows, columns);
}

detail::quadratic random_quadratic(Eigen::Index d, double convexity, starling::random_stream& random) {
    const Eigen::MatrixXd a = noise(d, d, random);
    return {noise(d, 1, random), detail::plus_identity(a + a.transpose(), convexity)};
}

} // namespace

TEST_CASE("the Cholesky factor reproduces and solves its matrix") {
    const Eigen::Index n = GENERATE(1, 2, 7, 40, 133);
    starling::random_stream random(1);
    const Eigen::MatrixXd a = noise(n, n + 3, random);
    const Eigen::MatrixXd square = a.lazyProduct(a.transpose());
    Eigen::MatrixXd root = detail::outer(a);
    CHECK(root.isApprox(square));
    REQUIRE(detail::cholesky(root));
    CHECK(root.isLowerTriangular());
    CHECK(detail::product(root, detail::transposed(root)).isApprox(square));
    const Eigen::VectorXd b = noise(n, 1, random);
    CHECK((square * detail::solve(root, b)).isApprox(b, 1e-9));
    Eigen::MatrixXd rows = square;
    detail::solve_lower_rows(root, rows);
    CHECK(rows.isApprox(root, 1e-9));
    Eigen::MatrixXd indefinite = detail::plus_identity(square, -1.01 * square(0, 0));
    CHECK_FALSE(detail::cholesky(indefinite));
}

TEST_CASE("a quadratic's lowest point in a ball is as low as sampling finds") {
    starling::random_stream random(2);
    for (int trial = 0; trial < 200; ++trial) {
        const auto model = random_quadratic(1 + random.below(3), 6 * random.uniform(), random);
        const double radius = std::pow(10, random.uniform(-2, 1));
        const Eigen::VectorXd step = model.minimizer(radius, model.convexity_shift());
        double sampled = 0;
        for (int i = 0; i < 500; ++i) {
            const Eigen::VectorXd way = detail::normal_vector(step.size(), random).normalized();
            sampled = std::min(sampled, model(way * radius * std::min(1.0, 2 * random.uniform())));
        }
        REQUIRE(step.norm() <= radius * (1 + 1e-12));
        REQUIRE(model(step) <= 0.75 * sampled);
    }
}

TEST_CASE("a fit to enough points recovers a quadratic") {
    starling::random_stream random(3);
    const auto truth = random_quadratic(4, 0, random);
    const Eigen::MatrixXd offsets = noise(14, 4, random) / 2;
    Eigen::VectorXd changes(14);
    for (Eigen::Index i = 0; i < 14; ++i) changes[i] = truth(offsets.row(i).transpose());
    auto model = detail::quadratic::zero(4);
    const detail::least_change_fit fitter(offsets, {.cubic = 0.002});
    for (int round = 0; round < 3000; ++round)
        fitter.refit(model, changes); // each changes the Hessian as little as it can
    CHECK(model.gradient.isApprox(truth.gradient, 1e-3));
    CHECK(model.hessian.isApprox(truth.hessian, 1e-3));
}

TEST_CASE("a regression recovers a quadratic, and a round one from few points") {
    starling::random_stream random(4);
    const bool round = GENERATE(false, true);
    auto truth = random_quadratic(5, 0, random);
    if (round) truth.hessian = 3 * Eigen::MatrixXd::Identity(5, 5);
    const Eigen::MatrixXd points = noise(5, round ? 8 : 60, random);
    Eigen::VectorXd values(points.cols());
    for (Eigen::Index k = 0; k < values.size(); ++k) values[k] = 7 + truth(points.col(k));
    const auto model = present(detail::fit_quadratic(points, values, Eigen::VectorXd::Ones(values.size())));
    CHECK(model.gradient.isApprox(truth.gradient, 1e-2));
    CHECK(model.hessian.isApprox(truth.hessian, 1e-2));
}

TEST_CASE("L-BFGS gives the Newton step of a quadratic from conjugate steps") {
    starling::random_stream random(5);
    const Eigen::MatrixXd hessian = detail::outer(noise(6, 9, random));
    Eigen::MatrixXd root = hessian;
    REQUIRE(detail::cholesky(root));
    const Eigen::MatrixXd steps = root.transpose().inverse();
    detail::limited_memory_bfgs memory;
    for (const Eigen::VectorXd step : steps.colwise()) memory.add(step, hessian * step);
    const Eigen::VectorXd gradient = noise(6, 1, random);
    CHECK((hessian * memory.direction(gradient, hessian.diagonal())).isApprox(-gradient, 1e-9));
}

TEST_CASE("finite differences give the gradient though probes are lost, fail or meet a bound") {
    starling::random_stream random(6);
    const auto f = random_quadratic(8, 0, random);
    const asyncopt::region cube{Eigen::VectorXd::Zero(8), Eigen::VectorXd::Ones(8), Eigen::VectorXd::Zero(8)};
    Eigen::VectorXd centre = cube.sample(random);
    centre.head(2) << 0, 1;
    const Eigen::Index two_sided = GENERATE(0, 3, 8);
    detail::finite_differences probes(centre, f(centre), Eigen::VectorXd::Constant(8, 1e-7), two_sided);
    Eigen::VectorXd x;
    for (int asked = 0; asked < 1000 && !probes.complete(); ++asked) {
        const auto number = probes.ask(x, cube);
        REQUIRE((x.minCoeff() >= 0 && x.maxCoeff() <= 1));
        if (random.chance(0.6)) probes.tell(x, x[5] > centre[5] ? std::nan("") : f(x), number, cube);
    }
    REQUIRE(probes.complete());
    Eigen::VectorXd curvature = Eigen::VectorXd::Zero(8);
    CHECK(probes.gradient(curvature).isApprox(f.gradient_at(centre), 1e-5));
}

TEST_CASE("the elastic barrier meets an equality from outside it, with its multiplier") {
    // min |s|² / 2 + g . s  subject to  a . s = b  has  s = -g - lambda a,  lambda = -(b + a . g) / |a|².
    starling::random_stream random(7);
    for (int trial = 0; trial < 20; ++trial) {
        const Eigen::VectorXd g = noise(4, 1, random);
        const Eigen::VectorXd a = noise(4, 1, random).normalized();
        const double b = random.normal();
        const double lambda = -(b + a.dot(g));
        detail::interior_point problem({g, Eigen::MatrixXd::Identity(4, 4)}, 10);
        problem.add_constraint({a, Eigen::MatrixXd::Zero(4, 4)}, b + 1e-9);
        problem.add_constraint({-a, Eigen::MatrixXd::Zero(4, 4)}, -b + 1e-9);
        const auto [step, multipliers] = problem.minimize(1e-3);
        REQUIRE(std::abs(a.dot(step) - b) <= 1e-9);
        REQUIRE(step.isApprox(-g - lambda * a, 1e-2));
        REQUIRE(std::abs(multipliers[0] - multipliers[1] - lambda) < 0.05 * (1 + std::abs(lambda)));
    }
}

TEST_CASE("the bound transform covers the region without a jump, and has an inverse") {
    const asyncopt::region line{Eigen::VectorXd::Constant(1, -3), Eigen::VectorXd::Constant(1, 5),
                                Eigen::VectorXd::Zero(1)};
    const detail::bound_transform transform(line);
    Eigen::VectorXd before(1);
    Eigen::VectorXd x(1);
    Eigen::VectorXd again(1);
    double lowest = 5;
    double highest = -3;
    for (int i = -4000; i <= 4000; ++i, before = x) {
        transform.to_region(Eigen::VectorXd::Constant(1, i / 1000.0), x);
        transform.to_region(transform.from_region(x), again);
        REQUIRE((x[0] >= -3 && x[0] <= 5));
        REQUIRE((i == -4000 || std::abs(x[0] - before[0]) <= 0.00801));
        REQUIRE(std::abs(again[0] - x[0]) < 1e-12);
        if (std::abs(i - 125) < 470) REQUIRE(std::abs(x[0] - i * 0.008) < 1e-12); // only scaled, away from the bounds
        lowest = std::min(lowest, x[0]);
        highest = std::max(highest, x[0]);
    }
    CHECK((lowest < -3 + 1e-12 && highest > 5 - 1e-12));
}
