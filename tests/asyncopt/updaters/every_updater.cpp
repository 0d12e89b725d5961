// What every updater promises.

#include <tests/support/optimization.hpp>
#include <tests/support/unreliable_pool.hpp>

#include <cmath>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <vector>

using asyncopt::box;
using asyncopt::parameter;
using asyncopt::point;

namespace {

using all_updaters = std::tuple<asyncopt::portfolio, asyncopt::cma_es, asyncopt::shade, asyncopt::l_shade,
                                asyncopt::differential_evolution, asyncopt::particle_swarm, asyncopt::genetic_search<>,
                                asyncopt::synchronous<asyncopt::differential_evolution>>;

/// The genetic search has no way to refine its steps.
template <class Updater>
constexpr double precision = std::is_same_v<Updater, asyncopt::genetic_search<>> ? 1e-2 : 1e-8;

/// The best value, after checking that every point asked lies in the box.
template <class Updater>
double best_of(const support::fitness& f, const box& space, std::int64_t budget, int workers = 1, double loss = 0) {
    asyncopt::search search(space, Updater{}, {.max_evaluations = budget, .target = precision<Updater>, .seed = 1});
    support::run_unreliably(search, [&](point x) { return space.check(x), f(x); }, workers, loss);
    return present(search.best()).value;
}

} // namespace

TEMPLATE_LIST_TEST_CASE("an updater converges when results are late, out of order or lost", "", all_updaters) {
    const int workers = GENERATE(1, 10, 300);
    CHECK(best_of<TestType>(bowl, box(4, -5, 5), 80'000, workers, 0.1) <= precision<TestType>);
}

TEMPLATE_LIST_TEST_CASE("an updater copes with awkward problems", "", all_updaters) {
    const auto solves = [](const support::fitness& f, const box& space) {
        return best_of<TestType>(f, space, 40'000) <= precision<TestType>;
    };
    CHECK(solves(bowl, box(1, -5, 5)));
    CHECK(solves([](point x) { return 2 + x[0] - x[1] + x[2] * 0.5; },
                 box(Eigen::Vector3d(-1, 0, 0), Eigen::Vector3d(0, 1, 1))));
    CHECK(solves(bowl, box{parameter::real("a", -5, 5), parameter::fixed("b", 1), parameter::integer("c", -20, 20)}));
    CHECK(solves([](point x) { return bowl(Eigen::Vector3d(x[0] * 3e9, x[1] * 3e-9, std::log10(x[2]))); },
                 box{parameter::real("tiny", 0, 1e-9), parameter::real("huge", -1e9, 1e9),
                     parameter::logarithmic("both", 1e-9, 1e9)}));
    CHECK(solves([](point x) { return bowl(x / 3e299); }, box(2, -1e300, 1e300)));
    CHECK(solves([](point x) { return bowl(x * 3e300); }, box(2, -1e-300, 1e-300)));
    CHECK(solves([](point x) { return x[0] + x[1] > 0 ? bowl(x) : std::nan(""); }, box(2, -5, 5)));
    CHECK(best_of<TestType>([](point) { return 3.0; }, box(3, -5, 5), 5000) == 3);
    CHECK(best_of<TestType>(bowl, box{parameter::fixed("only", 3)}, 500) == 4);
    CHECK(best_of<TestType>([](point x) { return 1e308 * (1 + std::sin(x[0]) / 2); }, box(2, -5, 5), 3000) < 0.51e308);
}

TEMPLATE_LIST_TEST_CASE("an updater's run follows from its seed, and a copy carries on alike", "", all_updaters) {
    const auto points = [](auto& search, int count) {
        std::vector<Eigen::VectorXd> asked;
        for (int i = 0; i < count; ++i) {
            const auto job = search.ask();
            search.tell(job.id, asyncopt::functions::rastrigin{}(asked.emplace_back(job.x)));
        }
        return asked;
    };
    asyncopt::search first(box(3, -5, 5), TestType{}, 7);
    asyncopt::search twin(box(3, -5, 5), TestType{}, 7);
    asyncopt::search other(box(3, -5, 5), TestType{}, 8);
    const auto opening = points(first, 700);
    CHECK((opening == points(twin, 700)));
    CHECK((opening != points(other, 700)));
    auto copy = first;
    CHECK((points(first, 700) == points(copy, 700)));
}

TEMPLATE_LIST_TEST_CASE("an earlier copy of an updater can be told later results", "", all_updaters) {
    using breeder = asyncopt::detail::adapter_for<asyncopt::region, TestType>;
    const asyncopt::detail::coded_space<box> coding(box(3, -5, 5));
    starling::random_stream random(1);
    breeder live(TestType{}.start(coding.domain(), {.budget = 2000}));
    breeder restored = live;
    double lowest = 1e9;
    const auto step = [&](breeder& updater) {
        Eigen::VectorXd code = coding.blank();
        const auto memo = updater.ask(code, random);
        coding.domain().clamp(code);
        const asyncopt::score result{bowl(code)};
        REQUIRE_FALSE(updater.would_use(code, {}, memo));
        REQUIRE(updater.would_use(code, {-1}, memo));
        updater.tell(code, result, memo);
        if (&updater == &live) restored.tell(code, result, memo);
        return result.value;
    };
    for (int i = 0; i < 1500; ++i) step(live);
    for (int i = 0; i < 20'000 && lowest > 1e-2; ++i) lowest = std::min(lowest, step(restored));
    CHECK(lowest <= 1e-2);
}

TEMPLATE_LIST_TEST_CASE("an updater searches on from a starting point", "", all_updaters) {
    // Without the start, the bowl is a speck in the box.
    const box space(6, -1000, 1000);
    asyncopt::search search(space, TestType{}, {.max_evaluations = 300});
    search.suggest(Eigen::VectorXd::Constant(6, 1.5));
    support::run_unreliably(search, bowl, 1, 0);
    CHECK(present(search.best()).value <= (std::is_same_v<TestType, asyncopt::portfolio> ? 1e-8 : 1.5));
}

TEST_CASE("impossible updater settings are refused, naming the value") {
    const auto refusal = [](const auto& updater) {
        return error_of([&] { return asyncopt::search(box(2, 0, 1), updater); });
    };
    CHECK(has(refusal(asyncopt::differential_evolution{.population = 5, .pairs = 2}), "population = 5"));
    CHECK(has(refusal(asyncopt::differential_evolution{.pairs = 0}), "pairs = 0"));
    CHECK(has(refusal(asyncopt::differential_evolution{.weight = std::nan("")}), "weight = nan"));
    CHECK(has(refusal(asyncopt::differential_evolution{.crossover_rate = 1.5}), "crossover_rate = 1.5"));
    CHECK(has(refusal(asyncopt::particle_swarm{.population = 1'000'000'000'000}), "population = 1000000000000"));
    CHECK(has(refusal(asyncopt::particle_swarm{.inertia = -1}), "inertia = -1"));
    CHECK(has(refusal(asyncopt::genetic_search<>{.population = 3}), "population = 3"));
    CHECK(has(refusal(asyncopt::genetic_search<>{.mutation_rate = 2}), "mutation_rate = 2"));
    CHECK(has(refusal(asyncopt::genetic_search{asyncopt::simplex{.parents = 1}}), "parents = 1"));
    CHECK(has(refusal(asyncopt::cma_es{.population = 2}), "population = 2"));
    CHECK(has(refusal(asyncopt::cma_es{.step = 0}), "step = 0"));
    CHECK(has(refusal(asyncopt::shade{.population = 3}), "population = 3"));
    CHECK(has(refusal(asyncopt::l_shade{.budget = -1}), "budget = -1"));
    CHECK(has(refusal(asyncopt::portfolio{.budget = -1}), "budget = -1"));
    CHECK(has(refusal(asyncopt::synchronous{asyncopt::portfolio{}}), "set generation"));
}
