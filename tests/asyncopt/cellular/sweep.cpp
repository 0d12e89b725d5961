#include <tests/support/optimization.hpp>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <vector>

namespace {

using asyncopt::bit_string;
using swept_fitness = std::function<double(const bit_string&, const asyncopt::context&)>;

double swept_ones(const bit_string& x, const asyncopt::context& /*job*/) {
    return x.count();
}

template <class Cellular = asyncopt::cellular<>>
auto sweep_of(int size, const Cellular& grid, const asyncopt::sweep_options& options,
              const swept_fitness& f = swept_ones) {
    return asyncopt::sweep(f, asyncopt::bits{size}, grid, options);
}

template <class Sweep>
std::vector<bit_string> genomes_of(const Sweep& run) {
    std::vector<bit_string> all;
    all.reserve(static_cast<std::size_t>(run.population()));
    for (int cell = 0; cell < run.population(); ++cell)
        all.push_back(run.member(cell).value_or(asyncopt::solution<bit_string>{}).x);
    return all;
}

/// For each bit, the share of the first children in which it differs from their cell's holder; then, for each pair of
/// adjacent bits, the share in which both do.
template <class Cellular>
Eigen::ArrayXd changes_of(const Cellular& grid, int size) {
    std::vector<bit_string> seen(static_cast<std::size_t>(grid.topology.size()));
    Eigen::ArrayXd changes = Eigen::ArrayXd::Zero(2 * size + 1);
    const swept_fitness watch = [&](const bit_string& x, const asyncopt::context& job) {
        bit_string& holder = seen.at(static_cast<std::size_t>(job.site.cell));
        if (job.site.generation == 0) holder = x;
        for (int i = 0; i < size && job.site.generation == 1; ++i) {
            changes[i] += x[i] != holder[i] ? 1 : 0;
            changes[size + i] += x[i] != holder[i] && x[(i + 1) % size] != holder[(i + 1) % size] ? 1 : 0;
        }
        changes[Eigen::Index{2} * size] += job.site.generation == 1 ? x.count() / 4.0 : 0; // the pressure of selection
        return x.count();
    };
    sweep_of(size, grid, {.max_evaluations = 2 * grid.topology.size(), .threads = 1}, watch).run();
    return changes / grid.topology.size();
}

} // namespace

TEST_CASE("a sweep does not depend on the number of threads") {
    const int size = GENERATE(1, 63, 64, 65);
    const asyncopt::cellular grid{.topology = asyncopt::x_net{50, 41}, .refresh = 3, .dead = {.cells = {7}}};
    const swept_fitness noisy = [](const bit_string& x, const asyncopt::context& job) {
        return x.count() + starling::random_stream(job.seed).normal();
    };
    auto one = sweep_of(size, grid, {.max_evaluations = 30'001, .seed = 5, .threads = 1}, noisy);
    auto three = sweep_of(size, grid, {.max_evaluations = 30'001, .seed = 5, .threads = 3}, noisy);
    CHECK(one.run().value == three.run().value);
    CHECK(genomes_of(one) == genomes_of(three));
    CHECK(one.evaluations() == 30'001);
}

TEMPLATE_TEST_CASE("the vectorised operators draw as the policies do", "", asyncopt::one_point, asyncopt::two_point,
                   asyncopt::uniform) {
    const int size = GENERATE(5, 64);
    const asyncopt::cellular vectorised{.topology = asyncopt::x_net{200, 201},
                                        .crossover = TestType{},
                                        .mutation = asyncopt::bit_flip{0.1},
                                        .crossover_rate = 0.8};
    auto one_by_one = vectorised;
    for (int cell = 0; cell < 200 * 201; cell += 256) one_by_one.dead.cells.push_back(cell); // one in every block
    const Eigen::ArrayXd fast = changes_of(vectorised, size);
    const Eigen::ArrayXd plain = changes_of(one_by_one, size) * 256 / 255;
    CHECK((fast - plain).abs().maxCoeff() < 0.025);
}

TEST_CASE("a sweep reports true values, and spends exactly its budget") {
    std::atomic<int> calls = 0;
    const int budget = GENERATE(3, 1024, 5000);
    auto run = sweep_of(40, {}, {.max_evaluations = budget, .maximize = true},
                        [&](const bit_string& x, const auto&) { return ++calls, x.count(); });
    const auto found = run.run();
    CHECK(calls == budget);
    CHECK(found.value == found.x.count());
    for (int cell = 0; cell < std::min(budget, 1024); ++cell) {
        const auto held = present(run.member(cell));
        REQUIRE((held.value == held.x.count() && held.value <= found.value));
    }
}

TEST_CASE("lone cells, long genomes and lazy populations work in a sweep") {
    CHECK(sweep_of(20, {asyncopt::x_net{1, 1}}, {.target = 0}).run().value == 0);
    // Five deviations below the mean, which 2,000 blind draws reach once in 1,700 times.
    CHECK(sweep_of(10'000, {asyncopt::x_net{3, 3}}, {.max_evaluations = 2000}).run().value < 4750);
    const asyncopt::cellular apart{asyncopt::graph{{1}, {0}, {}}, asyncopt::local_tournament{}};
    auto run = sweep_of(10, apart, {});
    run.run();
    CHECK(present(run.member(2)).value == 0);
    const asyncopt::cellular frozen{.topology = asyncopt::x_net{3, 3},
                                    .crossover = asyncopt::two_point{},
                                    .mutation = asyncopt::bit_flip{0},
                                    .lazy = true};
    CHECK(sweep_of(20, frozen, {}).run().reason == asyncopt::stop_reason::stall);
}

TEST_CASE("failures in a sweep are counted, and end it only if all fail") {
    std::atomic<int> failures = 0;
    const auto found =
        sweep_of(64, {}, {.target = 0}, [&](const bit_string& x, const asyncopt::context& job) -> double {
            if (job.seed % 50 > 2) return x.count();
            ++failures;
            if (job.seed % 50 == 0) throw std::runtime_error("no licence");
            return job.seed % 50 == 1 ? std::nan("") : -HUGE_VAL;
        }).run();
    CHECK(found.value == 0);
    CHECK(found.failures == failures);
    const swept_fitness broken = [](const bit_string&, const auto&) -> double {
        throw std::runtime_error("no licence");
    };
    CHECK(has(error_of<asyncopt::fitness_error>([&] { sweep_of(64, {}, {}, broken).run(); }),
              "all 10240 evaluations failed"));

    const std::stop_source stop;
    const swept_fitness quits = [&](const bit_string&, const auto&) { return stop.request_stop(), std::nan(""); };
    const auto stopped = sweep_of(64, {}, {.stop = stop.get_token(), .max_initial_failures = 1}, quits).run();
    CHECK((stopped.reason == asyncopt::stop_reason::requested && stopped.evaluations == 0));
}

TEST_CASE("a holder that no longer works is dropped at its refresh") {
    const swept_fitness shifting = [](const bit_string& x, const asyncopt::context& job) {
        if (job.site.generation < 50) return 1.0 * x.count();
        return x.count() == 0 ? std::nan("") : 100.0 + x.count();
    };
    CHECK(sweep_of(8, {.topology = {4, 4}, .refresh = 4}, {}, shifting).run().value == 101);
}

TEST_CASE("a sweep searches a box with integers and constraints") {
    const asyncopt::box space{asyncopt::parameter::real("a", -5, 5), asyncopt::parameter::integer("n", -9, 9)};
    const auto f = [](asyncopt::point x) { return asyncopt::constrained(bowl(x), {2 - x[0]}); };
    asyncopt::sweep run(f, space, asyncopt::cellular{asyncopt::torus{8, 8}}, {.max_evaluations = 20'000});
    const auto found = run.run();
    CHECK((found.x[0] >= 2 && found.x[0] < 2.001));
    CHECK(found.x[1] == 1);
    CHECK(present(run.member(0)).x[1] == 1);
}

TEST_CASE("a sweep refuses what it would ignore") {
    const auto sweep = [](const asyncopt::box& space) {
        const auto both = [](asyncopt::point x) { return asyncopt::objectives({x[0], -x[0]}); };
        return asyncopt::sweep(both, space, asyncopt::cellular{asyncopt::torus{3, 3}}).run();
    };
    const asyncopt::box space(1, 0, 1);
    CHECK_THROWS_AS(sweep(space), asyncopt::fitness_error);
    CHECK_THROWS_AS(sweep(space.subject_to("low", [](asyncopt::point x) { return x[0] < 0.5; })),
                    starling::argument_error);
}

TEST_CASE("an environment that differs across the grid breeds a niche for each part") {
    auto run =
        sweep_of(16, {asyncopt::x_net{16, 16}}, {.max_evaluations = 50'000},
                 [](const bit_string& x, const auto& job) { return job.site.cell < 128 ? x.count() : 16 - x.count(); });
    run.run();
    const Eigen::VectorXd from_zeros = asyncopt::hamming_map(run, bit_string(16));
    CHECK(from_zeros.head(128).maxCoeff() == 0);
    CHECK(from_zeros.tail(128).minCoeff() == 16);
    const Eigen::VectorXd borders = asyncopt::hamming_map(run, run.topology());
    CHECK(borders[0] == 16 * 3.0 / 8);
    CHECK(borders[64] == 0);
    CHECK(std::abs(asyncopt::diversity(run) - 128.0 / 255) < 1e-12);
}

TEST_CASE("both optima of the partition problem live in one grid") {
    auto run = sweep_of(64, {asyncopt::x_net{64, 64}}, {.max_evaluations = 1'024'000},
                        [](const bit_string& x, const auto&) { return asyncopt::functions::graph_partition{}(x); });
    CHECK(asyncopt::time_space_map(run, 2).mean() > 25);
    run.run();
    const Eigen::VectorXd map = asyncopt::hamming_map(run, bit_string(std::string(32, '0') + std::string(32, '1')));
    CHECK(map.minCoeff() == 0);
    CHECK(map.maxCoeff() == 64);
}
