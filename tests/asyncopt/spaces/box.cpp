#include <tests/support/optimization.hpp>

#include <cmath>
#include <limits>
#include <map>
#include <vector>

using asyncopt::box;
using asyncopt::parameter;

TEST_CASE("a box refuses bounds that cannot work, naming them") {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    CHECK(error_of([] { return box(Eigen::Vector3d(0, 0, 5), Eigen::Vector3d(1, 1, -5)); }) ==
          "asyncopt::box: lower[2] = 5 is above upper[2] = -5; swap them");
    CHECK(has(error_of([] { return box(2, std::nan(""), 1); }), "lower[0] = nan"));
    CHECK(has(error_of([&] { return box(2, 0, infinity); }), "upper[0] = inf"));
    CHECK(has(error_of([] { return box(2, -1.7e308, 1.7e308); }), "lower[0] = -1.7e+308"));
    CHECK(has(error_of([] { return box(0, 0, 1); }), "dimension = 0"));
    CHECK(has(error_of([] { return box(-3, 0, 1); }), "dimension = -3"));
    CHECK(has(error_of([] { return box(1'000'000'000'000, 0, 1); }), "dimension = 1000000000000"));
    CHECK(has(error_of([] { return box({0, 0}, std::vector{1.0, 1.0, 1.0}); }), "2 entries but upper has 3"));
    CHECK(has(error_of([] { return box{parameter::logarithmic("mass", 0, 1)}; }), "lower[mass] = 0 has no logarithm"));
    CHECK(has(error_of([] { return box{parameter::integer("n", 1, 2.5)}; }), "upper[n] = 2.5"));
    CHECK(has(error_of([] { return box{parameter::real("a", 0, 1), parameter::fixed("a", 1)}; }), "named 'a'"));
}

TEST_CASE("a box samples each parameter on its own scale") {
    const box space{parameter::integer("n", -1, 2), parameter::logarithmic("rate", 1e-6, 1),
                    parameter::fixed("g", 9.81)};
    CHECK(space.index("rate") == 1);
    CHECK(has(error_of([&] { return space.index("rat"); }), "'rat'"));
    starling::random_stream random(1);
    std::map<double, int> integers;
    int small = 0;
    for (int i = 0; i < 8000; ++i) {
        const Eigen::VectorXd x = space.sample(random);
        ++integers[x[0]];
        small += x[1] < 1e-3 ? 1 : 0;
        REQUIRE(x[2] == 9.81);
        REQUIRE(space.read(space.write(x)) == x);
    }
    CHECK(integers.size() == 4);
    for (const auto& entry : integers) CHECK(std::abs(entry.second - 2000) < 150); // the ends too
    CHECK(std::abs(small - 4000) < 200);
}

TEST_CASE("a box refuses text and points that are not its own") {
    const box space{parameter::integer("n", 1, 8), parameter::real("a", 0, 1)};
    CHECK(has(error_of([&] { return space.read("1 x"); }), "'x' is not a number"));
    CHECK(has(error_of([&] { return space.read("1"); }), "1 entries"));
    CHECK(has(error_of([&] { return space.read("1.5 0"); }), "x[n] = 1.5 is not a whole number"));
    CHECK(has(error_of([&] { return space.read("1 nan"); }), "x[a] = nan is outside"));
}
