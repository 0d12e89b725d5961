// Validators on pools with liars.

#include <tests/support/optimization.hpp>

#include <atomic>
#include <cstdint>
#include <type_traits>

namespace {

using asyncopt::lie;
using asyncopt::detail::rules_of;
using asyncopt::detail::validation_rules;

auto every_validator() {
    return Catch::Generators::values(
        {rules_of(asyncopt::full_quorum{}), rules_of(asyncopt::pessimistic{}), rules_of(asyncopt::optimistic{})});
}

/// Runs on 30 lossy workers, and fails the test if the best is ever false.
template <class Updater>
auto run_among(asyncopt::liars liars, const Updater& updater, const validation_rules& rules,
               const asyncopt::search_options& options = {.max_evaluations = 60'000, .target = 1e-8}) {
    asyncopt::search search(asyncopt::box(4, -5, 5), updater, rules, options);
    const asyncopt::simulator pool{
        .workers = 30, .delays = asyncopt::volunteer_like{}, .loss = 0.1, .liars = {liars}, .seed = options.seed};
    bool fooled = false;
    const auto run = pool.run(
        search, [](const auto& job, asyncopt::worker_id) { return bowl(job.x); },
        [&](const asyncopt::simulation&) {
            const auto& best = search.best();
            fooled = fooled || (best && best->value != bowl(best->x));
        });
    CHECK(!fooled);
    CHECK((run.lies > 0) == (liars.count > 0));
    for (asyncopt::worker_id honest = liars.count; honest < 30; ++honest) REQUIRE(search.record_of(honest).wrong == 0);
    return search;
}

} // namespace

TEST_CASE("no kind of lone liar gets into the best, or keeps the search from its target") {
    const auto kind = GENERATE(lie::too_good, lie::too_bad, lie::not_a_number, lie::minus_infinity, lie::stealing);
    const auto search = run_among({.count = 4, .kind = kind, .repeats = 2}, asyncopt::differential_evolution{},
                                  GENERATE(every_validator()));
    CHECK(search.reason() == asyncopt::stop_reason::target);
    if (kind == lie::too_good) CHECK(search.audit().shut_out == 4);
}

TEMPLATE_TEST_CASE("an optimistic search recovers from lies that never stop", "", asyncopt::cma_es, asyncopt::shade,
                   asyncopt::portfolio, asyncopt::particle_swarm) {
    const double rate = std::is_same_v<TestType, asyncopt::portfolio> ? 0.1 : 0.02; // it needs only tens of jobs
    const auto search = run_among({.count = 30, .rate = rate}, TestType{}, rules_of(asyncopt::optimistic{}),
                                  {.max_evaluations = 60'000, .target = 1e-8, .seed = GENERATE(1U, 2U, 3U)});
    CHECK(search.reason() == asyncopt::stop_reason::target);
}

TEST_CASE("a barrier does not wait for ever on a result that is being checked") {
    const auto search =
        run_among({.count = 3}, asyncopt::synchronous{asyncopt::differential_evolution{}}, GENERATE(every_validator()));
    CHECK(search.reason() == asyncopt::stop_reason::target);
}

TEST_CASE("a small budget keeps enough to confirm the best, and is not exceeded") {
    const std::int64_t budget = GENERATE(10, 50, 300);
    const auto search =
        run_among({}, asyncopt::differential_evolution{}, GENERATE(every_validator()), {.max_evaluations = budget});
    CHECK(search.reason() == asyncopt::stop_reason::budget);
    CHECK(search.best());
    CHECK(search.evaluations() <= budget);
}

TEST_CASE("a pool that takes the whole budget at once still confirms the best of it") {
    asyncopt::search search(asyncopt::box(4, -5, 5), asyncopt::differential_evolution{},
                            rules_of(asyncopt::optimistic{}),
                            {.max_evaluations = 500, .seed = GENERATE(1U, 2U, 3U, 4U)});
    double lowest = 1e9;
    asyncopt::simulator{.workers = 1000, .delays = asyncopt::volunteer_like{}}.run(
        search, [&](const auto& job, asyncopt::worker_id) {
            lowest = std::min(lowest, bowl(job.x));
            return bowl(job.x);
        });
    CHECK(present(search.best()).value == lowest);
}

TEST_CASE("too good means too high when the search maximises") {
    asyncopt::search search(asyncopt::box(4, -5, 5), asyncopt::differential_evolution{},
                            {.max_evaluations = 100, .maximize = true});
    asyncopt::simulator{.liars = {{.count = 1, .kind = GENERATE(lie::too_good, lie::colluding)}}}.run(
        search, [](const auto&, asyncopt::worker_id) { return 1.0; });
    CHECK(present(search.best()).value > 1);
}

TEST_CASE("full quorum checks every point, and the optimistic validator few") {
    const auto share = [](const validation_rules& rules) {
        const auto search = run_among({}, asyncopt::differential_evolution{}, rules);
        return static_cast<double>(search.audit().checks) / static_cast<double>(search.evaluations());
    };
    CHECK(std::abs(share(rules_of(asyncopt::full_quorum{})) - 0.5) < 0.02);
    CHECK(share(rules_of(asyncopt::optimistic{})) < 0.15);
    CHECK(std::abs(share(rules_of(asyncopt::pessimistic{.verification_rate = 0.1})) - 0.1) < 0.02);
}

TEST_CASE("a run ends when too few workers are left for a quorum") {
    asyncopt::search search(asyncopt::box(4, -5, 5), asyncopt::differential_evolution{},
                            rules_of(asyncopt::full_quorum{}));
    asyncopt::simulator{.workers = 3, .liars = {{.count = 2}}}.run(
        search, [](const auto& job, asyncopt::worker_id) { return bowl(job.x); });
    CHECK(search.reason() == asyncopt::stop_reason::no_quorum);
    CHECK(!search.best());
}

TEST_CASE("minimize treats each thread as a worker") {
    using with_context = std::function<double(asyncopt::point, const asyncopt::context&)>;
    const auto run = [](const with_context& f, const asyncopt::options& options) {
        return asyncopt::minimize(f, asyncopt::box(3, -5, 5), asyncopt::differential_evolution{},
                                  rules_of(asyncopt::optimistic{}), options);
    };
    const auto one_lies = [](asyncopt::point x, const asyncopt::context& job) {
        return job.worker == 1 ? -1 : bowl(x);
    };
    const auto found = run(one_lies, {.max_evaluations = 1'000'000, .target = 1e-6, .threads = 3});
    CHECK(found.reason == asyncopt::stop_reason::target);
    CHECK(found.value == bowl(found.x));
    CHECK(found.audit.checks > 0);
    CHECK(has(error_of([&] { run(one_lies, {.threads = 1}); }), "the pool has 1"));

    const auto seeded_noise = [](asyncopt::point x, const asyncopt::context& job) {
        return bowl(x) + starling::random_stream(job.seed).normal();
    };
    const auto noisy = run(seeded_noise, {.max_evaluations = 5000, .threads = 2, .noisy = true});
    CHECK((noisy.audit.confirmed > 0 && noisy.audit.wrong == 0));
    CHECK(noisy.samples > 1);

    std::atomic<int> calls = 0;
    const auto fickle = [&](asyncopt::point, const asyncopt::context&) { return -++calls; };
    CHECK(has(error_of<asyncopt::fitness_error>([&] { run(fickle, {.threads = 2}); }), "no quorum confirmed any"));
}

TEST_CASE("under noise a fast worker leaves budget for the samples that a slow one has to check") {
    const auto rules = GENERATE(every_validator());
    const int budget = GENERATE(300, 3000);
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
        asyncopt::search search(asyncopt::box(3, -5, 5), asyncopt::differential_evolution{}, rules,
                                {.max_evaluations = budget, .seed = seed, .noisy = true});
        search.set_pool_size(2);
        const auto tell = [&](const auto& job, asyncopt::worker_id worker) {
            search.tell(job.id, bowl(job.x) + starling::random_stream(job.seed).normal(), worker);
        };
        for (int turn = 0; turn < 10'000 && !search.done(); ++turn) {
            const auto slow = search.try_ask(1);
            for (int i = 0; i < 500; ++i) {
                const auto fast = search.try_ask(0);
                if (!fast) break;
                tell(*fast, 0);
            }
            if (slow) tell(*slow, 1);
        }
        CAPTURE(seed);
        REQUIRE(search.confirmed());
        const auto& best = present(search.best());
        CHECK(best.samples >= 5);
        CHECK(std::abs(best.value - bowl(best.x)) < 4 / std::sqrt(best.samples));
    }
}

TEST_CASE("two camps never end a run well on the wrong one's value") {
    const auto rules = GENERATE(every_validator());
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
        asyncopt::search search(asyncopt::box(4, -5, 5), asyncopt::differential_evolution{}, rules,
                                {.max_evaluations = 150, .seed = seed});
        asyncopt::simulator{.workers = 4, .delays = asyncopt::volunteer_like{.worker_spread = 0.2}, .seed = seed}.run(
            search, [](const auto& job, asyncopt::worker_id worker) { return bowl(job.x) - (worker < 2 ? 0 : 3); });
        CAPTURE(seed);
        CHECK((search.reason() == asyncopt::stop_reason::inconsistent ||
               search.reason() == asyncopt::stop_reason::no_quorum ||
               present(search.best()).value == bowl(present(search.best()).x)));
    }
}
