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

struct deaf_updater {
    struct state {
        asyncopt::region domain;
        void ask(Eigen::VectorXd& x, starling::random_stream& random) const { x = domain.sample(random); }
        static void tell(const Eigen::VectorXd& /*x*/, asyncopt::score /*result*/) {}
    };
    static state start(const asyncopt::region& domain, const asyncopt::run_plan& /*plan*/) { return {domain}; }
};

template <class Updater>
using adapter_of = asyncopt::detail::adapter_for<asyncopt::region, Updater>;

asyncopt::region cube(Eigen::Index d) {
    return {Eigen::VectorXd::Constant(d, -5), Eigen::VectorXd::Constant(d, 5), Eigen::VectorXd::Zero(d)};
}

// Each of the next two makes a pair of runs that have the same seed, and differ only in the values that they are told:
// those favour +3 in one and -3 in the other. The pull is the difference in the mean coordinate of what they then ask.

/// The results are for the jobs of another copy, and the earlier one is told nothing of its own.
template <class Updater>
double pull_of_later_results() {
    const auto mean_asked = [](double optimum) {
        const asyncopt::region domain = cube(3);
        adapter_of<Updater> live(Updater{}.start(domain, {.budget = 2000}));
        adapter_of<Updater> earlier = live;
        starling::random_stream random(1);
        Eigen::VectorXd x(3);
        for (int i = 0; i < 400; ++i) {
            const auto memo = live.ask(x, random);
            if (i == 0) earlier = live;
            domain.clamp(x);
            const asyncopt::score result{(x.array() - optimum).square().sum()};
            live.tell(x, result, memo);
            earlier.tell(x, result, memo);
        }
        double sum = 0;
        for (int i = 0; i < 100; ++i) sum += (earlier.ask(x, random), x.mean());
        return sum / 100;
    };
    return mean_asked(3) - mean_asked(-3);
}

/// Both runs get both starts. One has the value -1 and the other 1; everywhere else it is 0.
template <class Updater>
double pull_of_start() {
    const auto mean_asked = [](double good) {
        double sum = 0;
        int asked = 0;
        for (std::uint64_t seed = 0; seed < 5; ++seed) {
            asyncopt::search search(box(3, -5, 5), Updater{}, {.max_evaluations = 600, .seed = seed});
            for (const double start : {3, -3}) search.suggest(Eigen::Vector3d::Constant(start));
            while (const auto job = search.try_ask()) {
                const bool is_start = job->x.isConstant(3) || job->x.isConstant(-3);
                search.tell(job->id, is_start ? -job->x[0] / good : 0);
                sum += is_start ? 0 : job->x.mean();
                asked += is_start ? 0 : 1;
            }
        }
        return sum / asked;
    };
    return mean_asked(3) - mean_asked(-3);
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
    CHECK(pull_of_later_results<TestType>() > 1);
}

TEMPLATE_LIST_TEST_CASE("an updater searches on from a starting point", "", all_updaters) {
    // To the genetic search the start is one member of 100, and as likely a parent as any.
    CHECK(pull_of_start<TestType>() > (std::is_same_v<TestType, asyncopt::genetic_search<>> ? 0.02 : 0.1));
}

TEST_CASE("an updater that ignores what it is told fails the tests of an earlier copy and of a starting point") {
    CHECK(pull_of_later_results<deaf_updater>() == 0);
    CHECK(pull_of_start<deaf_updater>() == 0);
}

TEMPLATE_LIST_TEST_CASE("an updater would use a new best, and no failure", "", all_updaters) {
    adapter_of<TestType> updater(TestType{}.start(cube(3), {.budget = 2000}));
    starling::random_stream random(1);
    Eigen::VectorXd x(3);
    for (int i = 0; i < 1500; ++i) {
        const auto memo = updater.ask(x, random);
        cube(3).clamp(x);
        REQUIRE_FALSE(updater.would_use(x, {}, memo));
        REQUIRE(updater.would_use(x, {-1}, memo));
        updater.tell(x, asyncopt::score{bowl(x)}, memo);
    }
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
