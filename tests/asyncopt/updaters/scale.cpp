// Searches whose bounds say nothing of their scale.

#include <tests/support/optimization.hpp>

#include <cmath>
#include <cstdint>
#include <limits>

using asyncopt::box;
using asyncopt::parameter;
using asyncopt::point;

namespace {

constexpr double no_bound = std::numeric_limits<double>::infinity();

double banana(point x) {
    return std::pow(1 - x[0], 2) + 100 * std::pow(x[1] - x[0] * x[0], 2);
}

} // namespace

TEST_CASE("the portfolio takes its scale from a start in a huge box") {
    const double bound = GENERATE(1e6, 1e15, 1e300, no_bound);
    const asyncopt::options options{
        .max_evaluations = 250, .target = 1e-8, .seed = GENERATE(1U, 2U), .threads = 1, .starts = {{-1.2, 1}}};
    CHECK(asyncopt::minimize(banana, box(2, -bound, bound), options).value <= 1e-8);
}

TEST_CASE("a descent that has run into a bound leaves it again") {
    const asyncopt::options options{
        .max_evaluations = 250, .target = 1e-8, .seed = GENERATE(1U, 2U), .threads = 1, .starts = {{-1.2, 1}}};
    CHECK(asyncopt::minimize(banana, box({-no_bound, 0}, {no_bound, no_bound}), options).value <= 1e-8);
}

TEST_CASE("a start that is nearly 0 does not freeze a parameter that has bounds") {
    Eigen::VectorXd start = Eigen::VectorXd::Constant(12, 0.5);
    start[0] = GENERATE(1e-16, 1e-9, 1e-3);
    const auto coupled = [](point x) { return bowl(x) + 10 * std::pow(x.sum() - 12, 2); };
    const asyncopt::options options{.max_evaluations = 300, .target = 1e-8, .threads = 1, .starts = {start}};
    CHECK(asyncopt::minimize(coupled, box(12, -1000, 1000), options).value <= 1e-8);
}

TEST_CASE("a search without bounds looks further afield when its start fails") {
    const auto beyond = [](point x) { return x[0] > 5 ? bowl(x / 10) : std::nan(""); };
    const asyncopt::options options{.max_evaluations = 1000, .target = 1e-8, .threads = 1, .starts = {{1, 1}}};
    CHECK(asyncopt::minimize(beyond, box(2, -no_bound, no_bound), options).value <= 1e-8);
}

TEST_CASE("a start does not confine the search") {
    const auto far = [](point x) { return (x.array() / 1e7 - 1).square().sum(); };
    const int d = GENERATE(2, 12);
    const asyncopt::options options{
        .max_evaluations = 10'000, .target = 1e-8, .threads = 1, .starts = {Eigen::VectorXd::Zero(d).eval()}};
    CHECK(asyncopt::minimize(far, box(d, -no_bound, no_bound), options).value <= 1e-8);

    const auto two_basins = [](point x) { return std::min(1 + bowl(x), (x.array() - 8000).square().sum()); };
    CHECK(asyncopt::minimize(two_basins, box(d, -10, 1e4), options).value <= 1e-8);
}

TEMPLATE_TEST_CASE("an updater searches parameters without bounds", "", asyncopt::portfolio, asyncopt::cma_es,
                   asyncopt::l_shade, asyncopt::differential_evolution, asyncopt::particle_swarm) {
    const box space{parameter::real("free", -no_bound, no_bound), parameter::real("positive", 0, no_bound),
                    parameter::logarithmic("mass", 1e-30, no_bound), parameter::integer("n", -no_bound, 100),
                    parameter::real("bounded", -5, 5)};
    const auto f = [&](point x) {
        space.check(x);
        return std::pow(x[0] / 1e9 - 3, 2) + x[1] + std::pow(std::log(x[2] / 5e-8), 2) + std::abs(x[3] + 7) +
               std::pow(x[4] - 1, 2);
    };
    const auto found =
        asyncopt::minimize(f, space, TestType{},
                           {.max_evaluations = 40'000, .target = 1e-8, .threads = 1, .starts = {{1e9, 2, 1e-8, 4, 0}}});
    CHECK(found.failures == 0);
    CHECK(found.value <= 1e-8);
}

TEST_CASE("a function without a lowest value leads to no point that is not finite") {
    const auto found = asyncopt::minimize([](point x) { return x.allFinite() ? x[0] + x[1] / 2 : std::nan(""); },
                                          box(2, -no_bound, GENERATE(0.0, no_bound)),
                                          {.max_evaluations = 5000, .threads = 1, .starts = {{-1, -1}}});
    CHECK(found.failures == 0);
    CHECK(found.value < -1e20);
}

TEST_CASE("a parameter without bounds needs a start") {
    const box space{parameter::real("a", 0, 1), parameter::real("b", 0, no_bound)};
    const char* const complaint = "parameter[b] runs from 0 to inf, and there is no start";
    CHECK(has(error_of([&] { return asyncopt::minimize(bowl, space); }), complaint));
    asyncopt::search search(space, asyncopt::portfolio{}, asyncopt::optimistic{});
    CHECK(has(error_of([&] { return search.ask(); }), complaint));
    CHECK(has(error_of([&] { search.suggest(Eigen::Vector2d(0, no_bound)); }), "x[b] = inf"));
    search.suggest(Eigen::Vector2d(0.5, 2));
    for (int i = 0; i < 20; ++i) REQUIRE(search.ask().x[1] < 1000);
}
