#include <tests/support/optimization.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

TEST_CASE("a bit string agrees with a string of digits") {
    const asyncopt::bits space{GENERATE(1, 63, 64, 65, 10'000)};
    starling::random_stream random(1);
    asyncopt::bit_string x = space.sample(random);
    std::string digits = space.write(x);
    const asyncopt::bit_string first = x;
    for (int step = 0; step < 100; ++step) {
        const auto i = static_cast<int>(random.below(space.size()));
        x.flip(i);
        digits[static_cast<std::size_t>(i)] ^= 1;
        REQUIRE(x[i] == (digits[static_cast<std::size_t>(i)] == '1'));
    }
    CHECK(x == space.read(digits));
    CHECK(x.count() == std::ranges::count(digits, '1'));
    int differing = 0;
    for (int i = 0; i < x.size(); ++i) differing += x[i] != first[i] ? 1 : 0;
    CHECK(hamming_distance(x, first) == differing);
    CHECK(has(error_of([&] { static_cast<void>(space.read(digits + "0")); }), "bits but the space has"));
    CHECK(has(error_of([] { asyncopt::bit_string("012"); }), "character 2 is '2'"));
}

TEMPLATE_TEST_CASE("a crossover cuts packed bits as it cuts a string", "", asyncopt::one_point, asyncopt::two_point) {
    const asyncopt::bits space{GENERATE(1, 63, 64, 65, 200)};
    starling::random_stream random(1);
    for (int trial = 0; trial < 300; ++trial) {
        asyncopt::bit_string x = space.sample(random);
        const asyncopt::bit_string mate = space.sample(random);
        std::string digits = x.text();
        starling::random_stream same = random;
        TestType{}(x, mate, random);
        TestType{}(digits, mate.text(), same);
        REQUIRE(x == asyncopt::bit_string(digits));
    }
}

TEMPLATE_TEST_CASE("a crossover takes each of the mate's genes as often as its cuts say", "", asyncopt::one_point,
                   asyncopt::two_point, asyncopt::uniform) {
    constexpr int size = 70;
    const asyncopt::bit_string ones(std::string(size, '1'));
    starling::random_stream random(1);
    Eigen::ArrayXd taken = Eigen::ArrayXd::Zero(size);
    int most_cuts = 0;
    for (int trial = 0; trial < 4000; ++trial) {
        asyncopt::bit_string x(size);
        TestType{}(x, ones, random);
        int cuts = 0;
        for (int i = 0; i < size; ++i) {
            taken[i] += x[i] ? 1.0 / 4000 : 0;
            cuts += i > 0 && x[i] != x[i - 1] ? 1 : 0;
        }
        most_cuts = std::max(most_cuts, cuts);
    }
    if constexpr (std::same_as<TestType, asyncopt::one_point>) {
        CHECK(most_cuts == 1);
        CHECK((taken - Eigen::ArrayXd::LinSpaced(size, 1, size) / size).abs().maxCoeff() < 0.04);
    } else {
        CHECK((std::same_as<TestType, asyncopt::two_point> ? most_cuts == 2 : most_cuts > size / 2));
        CHECK((taken - 0.5).abs().maxCoeff() < 0.04);
    }
}

TEST_CASE("a built-in crossover refuses genomes of two lengths") {
    starling::random_stream random(1);
    std::string longer = "abcdef";
    CHECK(has(error_of([&] { asyncopt::one_point{}(longer, std::string("ab"), random); }), "got 6 and 2 genes"));
}

TEST_CASE("bit_flip flips each bit at its rate") {
    const double rate = GENERATE(0.0, 0.004, 0.3, 1.0);
    const asyncopt::bits space{70};
    starling::random_stream random(1);
    std::vector<double> flips(70);
    for (int trial = 0; trial < 20'000; ++trial) {
        asyncopt::bit_string x(70);
        asyncopt::bit_flip{rate}(x, space, random);
        for (int i = 0; double& count : flips) count += x[i++] ? 1 : 0;
    }
    for (const double count : flips)
        REQUIRE(std::abs(count - 20'000 * rate) <= 4.5 * std::sqrt(20'000 * rate * (1 - rate)));
}

TEST_CASE("a walk reaches as far as its steps, a tournament only the neighbours, and neither takes the dead") {
    const asyncopt::ring circle{100};
    const auto higher_is_better = [](int cell) {
        return cell == 51 ? asyncopt::score{} : asyncopt::score{-1.0 * cell};
    };
    starling::random_stream random(1);
    std::set<int> walked;
    std::set<int> fought;
    for (int trial = 0; trial < 500; ++trial) {
        walked.insert(asyncopt::best_on_walk{3}(circle, 50, higher_is_better, random));
        fought.insert(asyncopt::local_tournament{3}(circle, 50, higher_is_better, random));
    }
    CHECK(walked == std::set{49, 50, 52, 53});
    CHECK(fought == std::set{49, 50});
}

TEST_CASE("the partition's value is that of its 120 edges, and 0 at both optima") {
    using asyncopt::functions::graph_partition;
    starling::random_stream random(1);
    for (int trial = 0; trial < 200; ++trial) {
        const asyncopt::bit_string x = graph_partition::space().sample(random);
        double expected = 0.1 * std::pow(2 * x.count() - 64, 2);
        for (const auto& [a, b] : graph_partition::edges()) expected += x[a] != x[b] ? 1 : 0;
        REQUIRE(std::abs(graph_partition{}(x)-expected) < 1e-12);
    }
    CHECK(graph_partition{}(asyncopt::bit_string(std::string(32, '0') + std::string(32, '1'))) == 0);
    CHECK(graph_partition{}(asyncopt::bit_string(std::string(32, '1') + std::string(32, '0'))) == 0);
}

TEST_CASE("a partial sum evaluates its share of the terms, and is right on average") {
    int calls = 0;
    const auto square = [&](int /*x*/, std::int64_t i) { return ++calls, i * i; };
    CHECK(asyncopt::partial_evaluation(square, 10, 1)(0, {}) == 285);
    double sum = 0;
    for (std::uint64_t seed = 0; seed < 20'000; ++seed)
        sum += asyncopt::partial_evaluation(square, 10, 0.3)(0, {.seed = seed});
    CHECK(calls == 10 + 60'000);
    CHECK(std::abs(sum / 20'000 - 285) < 2);
    CHECK(has(error_of([&] { asyncopt::partial_evaluation(square, 10, 1.5); }), "share = 1.5"));
}
