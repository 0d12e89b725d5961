// The genetic search, the swarm and differential evolution do what their formulas say.

#include <tests/support/optimization.hpp>
#include <tests/support/unreliable_pool.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <vector>

using asyncopt::box;
using asyncopt::de_base;
using asyncopt::de_crossover;

namespace {

asyncopt::region vast(Eigen::Index d) {
    return {Eigen::VectorXd::Constant(d, -1e6), Eigen::VectorXd::Constant(d, 1e6), Eigen::VectorXd::Zero(d)};
}

Eigen::VectorXd all(Eigen::Index d, double value) {
    return Eigen::VectorXd::Constant(d, value);
}

} // namespace

TEST_CASE("the recombinations place their children by their formulas") {
    starling::random_stream random(1);
    const Eigen::MatrixXd pair{{0, 4}, {2, 8}};
    CHECK(asyncopt::average{}(pair, random) == Eigen::MatrixXd{{1, 6}});
    CHECK(asyncopt::double_shot{}(pair, random) == Eigen::MatrixXd{{1, 6}, {-1, 2}, {3, 10}});

    const Eigen::MatrixXd four{{0, 0}, {3, 0}, {0, 3}, {3, 2}}; // c = (1, 1) and c - w = (-2, -1)
    std::vector<double> ts;
    for (int i = 0; i < 500; ++i) {
        const Eigen::MatrixXd child = asyncopt::simplex{}(four, random);
        REQUIRE(std::abs(child(0, 0) - (1 - 2 * ts.emplace_back(1 - child(0, 1)))) < 1e-12);
    }
    CHECK(std::abs(std::ranges::min(ts) + 1.47) <= 0.03);
    CHECK(std::abs(std::ranges::max(ts) - 1.47) <= 0.03);
}

TEST_CASE("the genetic search keeps the best distinct points and serves a double shot in turn") {
    auto state = asyncopt::genetic_search{asyncopt::double_shot{}, 2, 0.0}.start(vast(1), {});
    for (const double x : {9, 2, 2, 4, 7}) state.tell(all(1, x), {x});
    starling::random_stream random(1);
    Eigen::VectorXd x(1);
    for (const double expected : {3, 1, 5, 3}) {
        state.ask(x, random);
        CHECK(x[0] == expected);
    }
}

TEST_CASE("a recombination of the wrong shape is an error") {
    const auto sideways = [](asyncopt::points parents, starling::random_stream&) -> Eigen::MatrixXd {
        return parents.row(0).transpose();
    };
    const asyncopt::genetic_search updater{.recombination = sideways};
    CHECK(has(error_of([&] { asyncopt::minimize(bowl, box(3, 0, 1), updater); }), "returned a 3 x 1 matrix"));
}

TEST_CASE("a mutant is its base plus weighted differences of distinct other members") {
    const de_base base = GENERATE(de_base::best, de_base::random, de_base::current);
    const int pairs = GENERATE(1, 2);
    auto state =
        asyncopt::differential_evolution{
            .population = 6, .base = base, .pairs = pairs, .weight = 0.25, .crossover_rate = 1}
            .start(vast(6), {});
    for (Eigen::Index i = 0; i < 6; ++i)
        state.tell(Eigen::VectorXd::Unit(6, i), {i == 4 ? 0.0 : 1.0}, i); // member i is axis i
    starling::random_stream random(1);
    Eigen::VectorXd x(6);
    for (Eigen::Index turn = 0; turn < 60; ++turn) {
        const Eigen::Index slot = state.ask(x, random);
        Eigen::Index from = 0;
        x.maxCoeff(&from);
        x[from] -= 1;
        CHECK(slot == turn % 6);
        CHECK((base == de_base::random ? from != slot : from == (base == de_base::best ? 4 : slot)));
        CHECK(((x.array() == 0.25).count() == pairs && (x.array() == -0.25).count() == pairs && x[slot] == 0));
    }
}

TEST_CASE("the two crossovers take their share of the mutant") {
    const bool binomial = GENERATE(true, false);
    const asyncopt::differential_evolution settings{.population = 4,
                                                    .base = de_base::current,
                                                    .crossover =
                                                        binomial ? de_crossover::binomial : de_crossover::exponential,
                                                    .crossover_rate = 0.3};
    auto state = settings.start(vast(11), {});
    for (Eigen::Index i = 0; i < 4; ++i) state.tell(all(11, static_cast<double>(i)), {1}, i);
    starling::random_stream random(1);
    Eigen::VectorXd x(11);
    double taken = 0;
    for (int trial = 0; trial < 4000; ++trial) {
        const auto holder = static_cast<double>(state.ask(x, random));
        int runs = 0;
        for (Eigen::Index i = 0; i < 11; ++i) runs += x[i] != holder && x[(i + 1) % 11] == holder ? 1 : 0;
        REQUIRE((x.array() != holder).any());
        REQUIRE((binomial || runs <= 1));
        taken += static_cast<double>((x.array() != holder).count());
    }
    CHECK(std::abs(taken / 4000 - (binomial ? 1 + 10 * 0.3 : 1 / 0.7)) < 0.07);
}

TEST_CASE("a late trial competes with the present holder of its slot") {
    auto state = asyncopt::differential_evolution{.population = 4}.start(vast(1), {});
    for (Eigen::Index i = 0; i < 4; ++i) state.tell(all(1, 0), {10}, i);
    CHECK(state.would_use(all(1, 0), {5}, 2));
    state.tell(all(1, 0), {3}, 2);
    CHECK_FALSE(state.would_use(all(1, 0), {5}, 2));
}

TEST_CASE("a particle moves when asked, and is put back by a result that improves on its best") {
    auto state = asyncopt::particle_swarm{.population = 2, .cognitive = 0, .social = 0}.start(vast(1), {});
    state.tell(all(1, 0), {5}, {0, all(1, 16)});
    state.tell(all(1, 100), {5}, {1, all(1, 0)});
    starling::random_stream random(1);
    const auto next = [&] {
        std::array<Eigen::VectorXd, 2> x{all(1, 0), all(1, 0)};
        const auto memo = state.ask(x[0], random);
        state.ask(x[1], random);
        return std::pair(x[0], memo);
    };
    const auto first = next();
    CHECK(first.first[0] == 8);
    const auto second = next();
    CHECK(second.first[0] == 12);
    state.tell(second.first, {9}, second.second);
    CHECK(next().first[0] == 14);
    state.tell(first.first, {1}, first.second);
    CHECK(next().first[0] == 12);
}

TEST_CASE("a synchronous run does not depend on the workers") {
    const auto same_on_any_pool = [](const auto& updater) {
        const auto best = [&](int threads) {
            return asyncopt::minimize(bowl, box(3, -5, 5), asyncopt::synchronous{updater},
                                      {.max_evaluations = 1500, .threads = threads})
                .x;
        };
        return best(1) == best(7);
    };
    CHECK(same_on_any_pool(asyncopt::differential_evolution{}));
    CHECK(same_on_any_pool(asyncopt::particle_swarm{}));
    CHECK(same_on_any_pool(asyncopt::genetic_search{}));
}

TEST_CASE("a synchronous run gets past jobs that expire") {
    asyncopt::search search(box(2, -5, 5), asyncopt::synchronous{asyncopt::differential_evolution{}},
                            {.max_evaluations = 20'000, .target = 1e-6, .max_in_flight = 8});
    support::run_unreliably(search, bowl, 6, 0.2);
    CHECK(search.reason() == asyncopt::stop_reason::target);
    CHECK(search.late() > 0);
}
