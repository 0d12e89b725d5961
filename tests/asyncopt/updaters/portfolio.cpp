// What the modern updaters solve, within budgets that leave room for any compiler's rounding.

#include <tests/support/optimization.hpp>
#include <tests/support/unreliable_pool.hpp>

#include <asyncopt/detail/methods/portfolio/descent_member.hpp>

#include <cmath>
#include <cstdint>
#include <numbers>

using asyncopt::box;
using asyncopt::parameter;
using asyncopt::point;

namespace {

template <class Updater = asyncopt::portfolio>
bool reaches(double target, const support::fitness& f, const box& space, std::int64_t budget, int workers = 1) {
    asyncopt::search search(space, Updater{}, {.max_evaluations = budget, .target = target, .seed = 3});
    support::run_unreliably(search, f, workers, workers > 1 ? 0.1 : 0);
    UNSCOPED_INFO("it got to " << present(search.best()).value);
    return search.reason() == asyncopt::stop_reason::target;
}

/// A rotated bowl whose axes differ by a factor of 1,000.
support::fitness ellipsoid(int d) {
    const Eigen::ArrayXd scales = Eigen::ArrayXd::LinSpaced(d, 0, std::log(1e3)).exp();
    return [scales, f = asyncopt::functions::ackley::rotated(d, 1)](point x) {
        return (scales * (f.rotation * (x - f.optimum)).array()).square().sum();
    };
}

} // namespace

TEMPLATE_TEST_CASE("the portfolio solves a classic function", "", asyncopt::functions::sphere,
                   asyncopt::functions::ackley, asyncopt::functions::griewank, asyncopt::functions::rastrigin,
                   asyncopt::functions::rosenbrock) {
    CHECK(reaches(1e-8, TestType::shifted(10, 1), TestType::space(10), 200'000, GENERATE(1, 100)));
}

TEST_CASE("the portfolio needs only hundreds of evaluations for a smooth function") {
    CHECK(reaches(1e-8, bowl, box(20, -5, 5), 300));
    CHECK(reaches(1e-8, ellipsoid(5), box(5, -32, 32), 400));
    CHECK(reaches(1e-8, asyncopt::functions::rosenbrock{}, box(2, -5, 5), 500));
    CHECK(reaches(1e-8, [](point x) { return x.sum(); }, box(10, 0, 1), 200));
}

TEST_CASE("the portfolio solves a constrained problem from an infeasible start") {
    // Problem g06 of CEC 2006: under 0.01% of the box is feasible, and both constraints are active at the optimum.
    const auto g06 = [](point x) {
        const double inner = 100 - std::pow(x[0] - 5, 2) - std::pow(x[1] - 5, 2);
        const double outer = std::pow(x[0] - 6, 2) + std::pow(x[1] - 5, 2) - 82.81;
        return asyncopt::constrained(std::pow(x[0] - 10, 3) + std::pow(x[1] - 20, 3), {inner, outer});
    };
    CHECK(reaches(-6961.8138, g06, box(Eigen::Vector2d(13, 0), Eigen::Vector2d(100, 100)), 1000, GENERATE(1, 4)));
}

TEST_CASE("the portfolio follows an active constraint") {
    const auto plane = [](point x) { return asyncopt::constrained(x.squaredNorm() - 1, {2 - x.sum()}); };
    CHECK(reaches(1e-8, plane, box(4, -5, 5), 200));
    const auto ball = [](point x) { return asyncopt::constrained(x.sum() + 3, {x.squaredNorm() - 1}); };
    CHECK(reaches(1e-8, ball, box(9, -5, 5), 1000));
    const auto lazy = [&](point x) {
        return x.sum() < 2 ? asyncopt::constrained(std::nan(""), {2 - x.sum()}) : plane(x);
    };
    CHECK(reaches(1e-6, lazy, box(4, -5, 5), 20'000));
}

TEST_CASE("the portfolio solves coupled integers and reals") {
    const box space{parameter::integer("a", -50, 50), parameter::integer("b", 0, 7),
                    parameter::integer("c", 0, 100'000), parameter::real("x", -5, 5),
                    parameter::logarithmic("y", 1e-3, 1e3)};
    const auto f = [](point v) {
        return std::pow(v[0] + v[1] - 20, 2) + std::pow(v[1] - 3, 2) + std::pow((v[2] - 31'415) / 100, 2) +
               std::pow(v[3] - v[0] / 10, 2) + std::pow(std::log(v[4]) - v[3], 2);
    };
    CHECK(reaches(1e-10, f, space, 5000));
}

TEST_CASE("descents alone hop down a turned lattice of minima") {
    namespace inner = asyncopt::detail;
    const Eigen::VectorXd mirror = Eigen::VectorXd::LinSpaced(6, 1, 2).normalized();
    const auto lattice = [&](const Eigen::VectorXd& x) {
        const Eigen::VectorXd offset = x.array() - 2.3;
        return asyncopt::functions::rastrigin{}(offset - 2 * mirror.dot(offset) * mirror);
    };
    inner::portfolio_context now{
        {Eigen::VectorXd::Constant(6, -5), Eigen::VectorXd::Constant(6, 5), Eigen::VectorXd::Zero(6)}};
    now.best = {now.domain.lower, asyncopt::score{lattice(now.domain.lower)}};
    starling::random_stream random(GENERATE(1U, 2U));
    inner::descent_member descents(now);
    Eigen::VectorXd x(6);
    for (int i = 0; i < 60'000 && now.best.result.value > 1e-8; ++i) {
        const auto job = descents.ask(x, random, now);
        const inner::evaluated_point seen{x, asyncopt::score{lattice(x)}};
        descents.tell(seen, job, now);
        if (seen.result < now.best.result) now.best = seen;
    }
    CHECK(now.best.result.value <= 1e-8);
}

TEST_CASE("CMA-ES learns a narrow valley without a barrier") {
    const int workers = GENERATE(1, 16, 200);
    CHECK(reaches<asyncopt::cma_es>(1e-8, ellipsoid(10), box(10, -32, 32), 12'000 + 200 * workers, workers));
}

TEST_CASE("restarts get CMA-ES and success histories get SHADE through a rugged function") {
    using asyncopt::functions::rastrigin;
    CHECK(reaches<asyncopt::cma_es>(1e-8, rastrigin::rotated(4, 1), rastrigin::space(4), 200'000, 8));
    CHECK(reaches<asyncopt::shade>(1e-8, rastrigin::shifted(10, 1), rastrigin::space(10), 100'000, 100));
    CHECK(reaches<asyncopt::l_shade>(1e-8, rastrigin::shifted(10, 1), rastrigin::space(10), 100'000, 100));
}

TEST_CASE("the portfolio works in hundreds of dimensions") {
    const std::int64_t d = GENERATE(100, 101, 250);
    const Eigen::ArrayXd weights = Eigen::ArrayXd::LinSpaced(d, 0, std::log(1e6)).exp();
    CHECK(reaches(1e-8, [&](point x) { return (weights * (x.array() - 1).square()).sum(); }, box(d, -5, 5), 6 * d));
    const auto coupled = [](point x) { return bowl(x) + std::pow((x.array() - 1).sum(), 2); };
    CHECK(reaches(1e-8, coupled, box(d, -5, 5), 20 * d));
    CHECK(reaches(1e-8, coupled, box(d, -5, 5), 60 * d, 16));
}

TEST_CASE("a descent by finite differences stops at the bounds that it meets") {
    // With every third coordinate held at 1, the others settle at 0.5.
    const auto chain = [](point x) {
        double sum = 0;
        for (Eigen::Index i = 0; i < x.size(); i += 3)
            sum += 3 * (1 - x[i]) + std::pow(x[i + 1] - x[i] / 2, 2) + 50 * std::pow(x[i + 2] - x[i + 1], 2);
        return sum;
    };
    CHECK(reaches(1e-8, chain, box(60, -1, 1), 4000));
}

TEST_CASE("the portfolio descends where values are printed with few digits") {
    const std::int64_t d = GENERATE(12, 120);
    const auto printed = [](point x) {
        const double exact = bowl(x) + std::pow((x.array() - 1).sum(), 2);
        return asyncopt::round_digits({.significant_digits = 6}, exact);
    };
    CHECK(reaches(1e-8, printed, box(d, -5, 5), 60 * d));
}

TEST_CASE("lost jobs cost a lone worker little more than their share") {
    const int d = GENERATE(4, 12);
    const auto jobs = [&](double loss) {
        std::int64_t sum = 0;
        for (std::uint64_t seed = 1; seed <= 5; ++seed) {
            asyncopt::search search(box(d, -5, 5), asyncopt::portfolio{},
                                    {.max_evaluations = 2000, .target = 1e-8, .seed = seed});
            support::run_unreliably(search, [](point x) { return bowl(x) + std::pow(bowl(x) + x[0] - 1, 2); }, 1, loss);
            sum += search.evaluations();
        }
        return static_cast<double>(sum);
    };
    CHECK(jobs(0.2) < 1.5 * jobs(0));
}

TEST_CASE("line searches solve a separable function with many minima") {
    using asyncopt::functions::rastrigin;
    CHECK(reaches(1e-8, rastrigin::shifted(20, 1), rastrigin::space(20), 2500));
    CHECK(reaches(1e-8, rastrigin::shifted(20, 1), rastrigin::space(20), 8000, 50));
}

TEST_CASE("the portfolio solves problems whose feasible set is an equality's thin band") {
    const double tolerance = GENERATE(1e-4, 1e-8, 1e-11);
    const int workers = GENERATE(1, 4);
    const auto circle = [&](point x) {
        const double h = x.squaredNorm() - 1;
        return asyncopt::constrained(x.sum(), {h - tolerance, -h - tolerance});
    };
    CHECK(reaches(-std::numbers::sqrt2 + 1e-7, circle, box(2, -2, 2), 300, workers));
    const auto hock_schittkowski_71 = [&](point x) {
        const double h = x.squaredNorm() - 40;
        return asyncopt::constrained(x[0] * x[3] * x.head(3).sum() + x[2],
                                     {25 - x.prod(), h - tolerance, -h - tolerance});
    };
    CHECK(reaches(17.01402, hock_schittkowski_71, box(4, 1, 5), 2000, workers));
}

TEST_CASE("the portfolio finds the least violation of constraints that nothing meets") {
    const double slope = GENERATE(0.0, 1.0);
    const double weight = GENERATE(0.0, 1e-200, 1.0);
    const auto hopeless = [&](point x) { return asyncopt::constrained(weight * bowl(x), {1 + slope * x[0] * x[0]}); };
    CHECK(asyncopt::minimize(hopeless, box(3, -5, 5), {.max_evaluations = 400, .threads = 1}).violation < 1 + 1e-6);
}

TEST_CASE("the portfolio meets an equality where the value is the same everywhere") {
    const double level = GENERATE(0.0, 5.0);
    const auto ring = [&](point x) {
        const double h = x.squaredNorm() - 7;
        return asyncopt::constrained(level, {h - 1e-7, -h - 1e-7});
    };
    CHECK(asyncopt::minimize(ring, box(3, -5, 5), {.max_evaluations = 100, .threads = 1}).violation == 0);
}

TEST_CASE("the portfolio keeps to a constraint that only says yes or no") {
    const auto flagged = [](point x) { return asyncopt::constrained(x.squaredNorm() - 1, {x.sum() < 2 ? 1.0 : -1.0}); };
    CHECK(reaches(1e-4, flagged, box(4, -5, 5), 20'000));
}
