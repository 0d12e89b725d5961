#include <tests/support/optimization.hpp>

#include <cmath>
#include <iomanip>
#include <limits>
#include <map>
#include <sstream>
#include <string>
#include <vector>

using asyncopt::box;
using asyncopt::parameter;

TEST_CASE("a box refuses bounds that cannot work, naming them") {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    CHECK(error_of([] { return box(Eigen::Vector3d(0, 0, 5), Eigen::Vector3d(1, 1, -5)); }) ==
          "asyncopt::box: lower[2] = 5 is above upper[2] = -5; swap them");
    CHECK(has(error_of([] { return box(2, std::nan(""), 1); }), "lower[0] = nan"));
    CHECK(has(error_of([&] { return box(2, infinity, infinity); }), "lower[0] = inf"));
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

TEST_CASE("a rounded parameter takes the values that printf writes, within its bounds") {
    starling::random_stream random(2);
    for (int trial = 0; trial < 3000; ++trial) {
        const bool fixed = trial % 2 == 0;
        const int digits = trial / 2 % 18 + 1;
        const double scale = std::pow(10, random.uniform(0, 6));
        parameter p{.lower = random.uniform(-1, 1) * scale};
        p.upper = p.lower + random.uniform(1, 9) * scale;
        p.log_scale = p.lower > 0 && trial % 3 == 0;
        (fixed ? p.decimals : p.significant_digits) = digits;
        const box space{p};
        for (const double x :
             {space.sample(random)[0], asyncopt::detail::from_axis(p, -1e9), asyncopt::detail::from_axis(p, 1e9)}) {
            std::ostringstream text;
            text << (fixed ? std::fixed : std::defaultfloat) << std::setprecision(digits) << x;
            REQUIRE(std::stod(text.str()) == x);
            REQUIRE((x >= p.lower && x <= p.upper));
        }
    }
}

TEST_CASE("a parameter's values can be counted and listed") {
    using asyncopt::detail::nth_value;
    using asyncopt::detail::value_count;
    const parameter tenths{.lower = -0.17, .upper = 0.3, .decimals = 1};
    REQUIRE(value_count(tenths) == 5);
    for (int n = 0; n < 5; ++n) CHECK(nth_value(tenths, n) == (n - 1) / 10.0);
    CHECK(value_count(parameter::integer("n", -1, 6)) == 8);
    CHECK(nth_value(parameter::integer("n", -1, 6), 7) == 6);
    CHECK(value_count(parameter::fixed("g", 9.81)) == 1);
    CHECK(nth_value(parameter::fixed("g", 9.81), 0) == 9.81);
    CHECK(std::isinf(value_count(parameter::real("a", 0, 1))));
    const parameter narrow{.lower = 98.2, .upper = 99.9, .significant_digits = 2};
    CHECK(value_count(narrow) == 1);
    CHECK(nth_value(narrow, 0) == 99);
}

TEST_CASE("a search rounds its starts and proposals, and a box refuses other points") {
    const box space{parameter{.name = "a", .lower = 0.001, .upper = 2, .decimals = 2}};
    asyncopt::search search(space, asyncopt::differential_evolution{});
    search.suggest(Eigen::VectorXd::Constant(1, 0.001));
    CHECK(search.ask().x[0] == 0.01);
    for (int i = 0; i < 200; ++i) {
        const auto job = search.ask();
        REQUIRE(job.x[0] == std::round(job.x[0] * 100) / 100);
        search.tell(job.id, bowl(job.x));
    }
    CHECK(has(error_of([&] { search.suggest(Eigen::VectorXd::Constant(1, 2.001)); }), "outside its bounds"));
    CHECK(has(error_of([&] { return space.read("0.125"); }), "x[a] = 0.125 has more than 2 decimals"));
    CHECK(has(error_of([] { return box{parameter{.lower = 0.11, .upper = 0.19, .decimals = 1}}; }), "no value"));
    CHECK(
        has(error_of([] { return box{parameter{.upper = 1, .significant_digits = 0}}; }), "significant_digits[0] = 0"));
    CHECK(has(error_of([] { return box{parameter{.upper = 1, .whole = true, .decimals = 1}}; }), "two ways"));
}
