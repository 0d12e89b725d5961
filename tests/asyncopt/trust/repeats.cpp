// The best is evaluated again before it is reported.

#include <tests/support/optimization.hpp>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <mutex>
#include <set>
#include <stop_token>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace {

auto repeated(const support::fitness_with_context& f, const asyncopt::options& options) {
    return asyncopt::minimize(f, asyncopt::box(2, -5, 5), options);
}

double normal_of(const asyncopt::context& job) {
    return starling::random_stream(job.seed).normal();
}

} // namespace

TEST_CASE("the last evaluation repeats the best, alone, on another worker and with a fresh seed") {
    struct call {
        Eigen::VectorXd x;
        asyncopt::context job;
        int company;
    };
    std::vector<call> calls;
    std::mutex mutex;
    std::atomic<int> running = 0;
    const auto f = [&](asyncopt::point x, const asyncopt::context& job) {
        const int others = running++;
        std::this_thread::sleep_for(std::chrono::microseconds(200));
        const std::scoped_lock lock(mutex);
        calls.push_back({x, job, others + --running});
        return bowl(x);
    };
    const auto found = repeated(f, {.max_evaluations = 100, .target = GENERATE(-1.0, 1e-3), .threads = 3});
    const auto first = std::ranges::find_if(calls, [&](const call& one) { return one.x == found.x; });
    CHECK(found.confirmed);
    CHECK((calls.size() <= 100 && calls.back().x == found.x && calls.back().company == 0));
    CHECK(calls.back().job.worker != first->job.worker);
    CHECK(calls.back().job.seed != first->job.seed);
}

TEST_CASE("repeats cost an honest run a few evaluations") {
    asyncopt::search search(asyncopt::box(3, -5, 5), asyncopt::portfolio{}, {.max_evaluations = 10'000, .seed = 1});
    std::vector<std::int64_t> moments;
    while (const auto job = search.try_ask()) {
        if (job->purpose == asyncopt::purpose::repeat) moments.push_back(search.evaluations());
        search.tell(job->id, bowl(job->x));
    }
    CHECK(moments == std::vector<std::int64_t>{8, 64, 512, 4096, 9000, 9999});
    CHECK((search.confirmed() && !search.noisy() && search.jitter() == 0));
}

TEST_CASE("repeats do not change a run's path") {
    // The smaller budget has a repeat at 900, which the larger has not.
    const auto path = [](std::int64_t budget) {
        asyncopt::search search(asyncopt::box(3, -5, 5), asyncopt::differential_evolution{},
                                {.max_evaluations = budget, .seed = 1});
        std::vector<Eigen::VectorXd> explored;
        while (explored.size() < 980) {
            const auto job = present(search.try_ask());
            if (job.purpose != asyncopt::purpose::repeat) explored.push_back(job.x);
            search.tell(job.id, bowl(job.x));
        }
        return std::pair(explored, search.evaluations());
    };
    const auto [shorter, spent] = path(1000);
    const auto [longer, spent_by_longer] = path(2000);
    CHECK(spent > spent_by_longer);
    CHECK((shorter == longer));
}

TEST_CASE("a run that is stopped from outside starts no repeat, and says so") {
    const std::stop_source stop;
    int calls = 0;
    const auto f = [&](asyncopt::point x, const asyncopt::context&) {
        return ++calls == 5 && stop.request_stop(), bowl(x);
    };
    const auto found = repeated(f, {.threads = 1, .stop = stop.get_token()});
    CHECK((calls == 5 && !found.confirmed));
}

TEST_CASE("noise that was not declared is found, and its luck is not reported") {
    const double sigma = GENERATE(0.01, 1.0);
    const bool whole = GENERATE(false, true);
    const auto f = [&](asyncopt::point x, const asyncopt::context& job) {
        return bowl(x) + sigma * (whole ? std::round(3 * normal_of(job)) / 3 : normal_of(job));
    };
    const auto found = repeated(f, {.max_evaluations = 3000, .seed = GENERATE(1U, 2U, 3U), .threads = 1});
    CHECK((found.noisy && found.confirmed && found.samples >= 20));
    CHECK(std::abs(found.value - bowl(found.x)) < 4.5 * sigma / std::sqrt(found.samples));
    CHECK(bowl(found.x) < sigma);
}

TEST_CASE("noise that appears only near the optimum is found too") {
    const auto f = [](asyncopt::point x, const asyncopt::context& job) {
        return bowl(x) + (job.job_id > 100 ? 0.1 * normal_of(job) : 0);
    };
    CHECK(repeated(f, {.max_evaluations = 3000, .threads = 1}).noisy);
}

TEST_CASE("a solver's jitter is reported, and changes no method") {
    const double size = GENERATE(1e-12, 1e-6);
    const auto f = [&](asyncopt::point x, const asyncopt::context& job) {
        return bowl(x) + size * starling::random_stream(job.seed).uniform();
    };
    const auto found = repeated(f, {.max_evaluations = 300, .threads = GENERATE(1, 3)});
    CHECK((!found.noisy && found.confirmed && found.samples == 1));
    CHECK((found.jitter > 0 && found.jitter <= size));
    CHECK(found.value < 2 * size);
}

TEST_CASE("one false value is withdrawn, and the true best is found") {
    const std::uint64_t glitch = GENERATE(3U, 40U, 200U);
    const auto f = [&](asyncopt::point x, const asyncopt::context& job) { return job.job_id == glitch ? -7 : bowl(x); };
    const auto found = repeated(f, {.max_evaluations = 400, .threads = GENERATE(1, 3)});
    CHECK((found.value == bowl(found.x) && found.value < 1e-8 && !found.noisy));
}

TEST_CASE("a worker with another model is an error that names both values") {
    const double sigma = GENERATE(0.0, 0.01);
    asyncopt::search search(asyncopt::box(2, -5, 5), asyncopt::portfolio{}, {.max_evaluations = 1000});
    asyncopt::simulator{.workers = 3}.run(search, [&](const auto& job, asyncopt::worker_id worker) {
        return (worker == 2 ? 2 : 5) + sigma * starling::random_stream(job.seed).normal();
    });
    CHECK(search.reason() == asyncopt::stop_reason::inconsistent);
    CHECK(has(search.explanation(), "do not run the same model"));
    if (sigma == 0) CHECK((has(search.explanation(), "worker 2 gave 2 ") && has(search.explanation(), " gave 5")));
}

TEST_CASE("evaluations that spoil each other end in an error or in the truth") {
    asyncopt::search search(asyncopt::box(2, -5, 5), asyncopt::portfolio{}, {.max_evaluations = 300});
    Eigen::VectorXd scratch; // each job reads the point that was written last
    while (!search.done()) {
        std::vector<asyncopt::job<Eigen::VectorXd>> jobs;
        while (jobs.size() < 3 && (jobs.empty() || jobs.back().purpose != asyncopt::purpose::repeat)) {
            const auto job = search.try_ask(std::ssize(jobs));
            if (!job) break;
            scratch = jobs.emplace_back(*job).x;
        }
        for (asyncopt::worker_id worker = 0; const auto& job : jobs) search.tell(job.id, bowl(scratch), worker++);
    }
    const auto best = present(search.best());
    CHECK((search.reason() == asyncopt::stop_reason::inconsistent || std::abs(best.value - bowl(best.x)) < 1e-3));
}

TEST_CASE("a model that has changed since its journal is never reported by its old value") {
    const support::scratch_folder folder;
    const bool noisy = GENERATE(false, true);
    double offset = 0;
    const auto f = [&](asyncopt::point x, const asyncopt::context& job) {
        return offset + bowl(x) + (noisy ? 0.01 * normal_of(job) : 0);
    };
    asyncopt::options options{.max_evaluations = 200, .threads = 1, .noisy = noisy, .journal = {folder.path / "j.csv"}};
    const double before = repeated(f, options).value;
    offset = 9;
    options.max_evaluations = GENERATE(200, 201, 260);
    const std::string message = error_of<asyncopt::fitness_error>([&] { repeated(f, options); });
    CHECK(has(message, "the model or its data has changed"));
    if (!noisy) CHECK(has(message, "it gave " + starling::support::to_text(before) + ", and now gives 9"));
    offset = 0;
    if (!noisy) CHECK(repeated(f, options).value <= before);
}

TEST_CASE("a model that has changed in the middle of a run gets its own best") {
    const support::scratch_folder folder;
    const std::stop_source stop;
    double offset = 0;
    const auto f = [&](asyncopt::point x, const asyncopt::context& job) {
        if (job.job_id == 5) stop.request_stop();
        return offset + (x.array() - offset / 4).square().sum();
    };
    asyncopt::options options{
        .max_evaluations = 200, .threads = 1, .stop = stop.get_token(), .journal = {folder.path / "j.csv"}};
    repeated(f, options);
    offset = 9;
    options.stop = {};
    CHECK(std::abs(repeated(f, options).value - 9) < 1e-8);
    CHECK(std::abs(repeated(f, options).value - 9) < 1e-8);
}

TEST_CASE("a fitness that changes on purpose with its site is repeated at the same site") {
    const auto moving = [](const asyncopt::bit_string& x, const asyncopt::context& job) {
        return x.count() + job.site.cell - static_cast<double>(job.site.generation);
    };
    const auto found = asyncopt::minimize(moving, asyncopt::bits(24), {.max_evaluations = 2000, .threads = 2});
    CHECK((found.confirmed && !found.noisy));
}

TEST_CASE("a finite space ends the run once each point has been evaluated") {
    using asyncopt::parameter;
    const asyncopt::box space{parameter::integer("a", 1, 8), {.name = "b", .lower = 0, .upper = 0.25, .decimals = 1}};
    std::multiset<std::string> seen;
    std::mutex mutex;
    const support::fitness f = [&](asyncopt::point x) {
        const std::scoped_lock lock(mutex);
        seen.insert(space.write(x));
        return x[0] == 7 && x[1] == 0 ? std::nan("") : bowl(x);
    };
    const auto found = asyncopt::minimize(f, space, {.threads = GENERATE(1, 5, 40)});
    CHECK(found.reason == asyncopt::stop_reason::exhausted);
    CHECK(std::set(seen.begin(), seen.end()).size() == 24);
    CHECK((seen.size() <= 24 + 3 && found.failures == 2)); // two repeats, and a second try for the failure
    CHECK(found.x == Eigen::Vector2d(1, 0.2));

    const auto ones = [](const asyncopt::bit_string& x, const asyncopt::context&) { return 6.0 - x.count(); };
    const auto full = asyncopt::minimize(ones, asyncopt::bits(6), {.threads = 1});
    CHECK((full.reason == asyncopt::stop_reason::exhausted && full.value == 0 && full.evaluations < 75));
}

TEST_CASE("a noisy model that is edited during the run is never reported by a mix of both") {
    const std::uint64_t edit = GENERATE(500U, 930U, 999U);
    const auto f = [&](asyncopt::point x, const asyncopt::context& job) {
        return bowl(x) + 0.3 * normal_of(job) + (job.job_id >= edit ? 20 : 0);
    };
    const asyncopt::options options{.max_evaluations = 1000, .threads = 1, .noisy = GENERATE(false, true)};
    CHECK(has(error_of<asyncopt::fitness_error>([&] { repeated(f, options); }), "the model or its data has changed"));
}

TEST_CASE("an edit that is too small for noise is still reported by today's value") {
    const support::scratch_folder folder;
    double floor = 1e-7;
    const auto f = [&](asyncopt::point x, const asyncopt::context&) { return floor + bowl(x); };
    const asyncopt::options options{.max_evaluations = 100, .threads = 1, .journal = {folder.path / "j.csv"}};
    repeated(f, options);
    floor = 5e-6;
    const auto found = repeated(f, options);
    CHECK(found.value == floor + bowl(found.x));
}

TEST_CASE("honest noise on several workers is no error, be it coarse, rare or in a constraint") {
    const int kind = GENERATE(0, 1, 2);
    int ended_well = 0;
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
        asyncopt::search search(asyncopt::box(2, -5, 5), asyncopt::portfolio{}, {.max_evaluations = 600, .seed = seed});
        asyncopt::simulator{.workers = 4}.run(search, [&](const auto& job, asyncopt::worker_id) -> asyncopt::outcome {
            starling::random_stream random(job.seed);
            if (kind == 0) return std::round(bowl(job.x) + random.normal());
            if (kind == 1) return bowl(job.x) - (random.chance(0.03) ? 5 : 0);
            return asyncopt::constrained(bowl(job.x), {job.x[0] + 0.1 * random.normal()});
        });
        ended_well += search.confirmed() && search.noisy() && present(search.best()).violation == 0 ? 1 : 0;
    }
    CHECK(ended_well >= 17);
}

TEST_CASE("a finite space is not exhausted by lost jobs, or by failures at random") {
    const bool lost = GENERATE(false, true);
    for (std::uint64_t seed = 0; seed < 30; ++seed) {
        using asyncopt::parameter;
        asyncopt::search search(asyncopt::box{parameter::integer("a", -2, 2), parameter::integer("b", -2, 2)},
                                asyncopt::portfolio{}, {.max_evaluations = 1000, .seed = seed});
        starling::random_stream fate(seed);
        while (!search.done()) {
            const auto job = search.ask();
            if (!fate.chance(0.3)) {
                search.tell(job.id, bowl(job.x));
            } else if (!lost) {
                search.tell(job.id, asyncopt::failure("no licence"));
            }
        }
        CHECK((search.reason() == asyncopt::stop_reason::exhausted && present(search.best()).value == 0));
    }
}
