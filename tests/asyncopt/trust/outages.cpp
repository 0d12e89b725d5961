// Failures that are not the point's cost no budget, and teach the updater nothing.

#include <tests/support/optimization.hpp>

#include <atomic>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

namespace {

/// A random search that counts the failures that it is told of.
struct failure_counter {
    std::shared_ptr<int> told = std::make_shared<int>(0);

    struct state {
        asyncopt::region region;
        std::shared_ptr<int> told;
        void ask(Eigen::VectorXd& x, starling::random_stream& random) const { x = region.sample(random); }
        void tell(const Eigen::VectorXd& /*x*/, asyncopt::score result) const { *told += result.failed() ? 1 : 0; }
    };

    [[nodiscard]] state start(const asyncopt::region& region, const asyncopt::run_plan& /*plan*/) const {
        return {region, told};
    }
};

/// `work(job, worker, time)` on simulated workers.
using timed_work = std::function<asyncopt::outcome(const asyncopt::job<Eigen::VectorXd>&, asyncopt::worker_id, double)>;

auto simulate_failures(const failure_counter& updater, std::int64_t workers, const timed_work& work) {
    asyncopt::search search(asyncopt::box(2, -5, 5), updater, {.max_evaluations = 400});
    double now = 0;
    auto delays = [](asyncopt::worker_id worker, starling::random_stream& random) {
        return worker == 7 ? 1e-4 : random.uniform(0.5, 1.5);
    };
    asyncopt::simulator<decltype(delays)>{.workers = workers, .delays = delays}.run(
        search, [&](const auto& job, asyncopt::worker_id worker) { return work(job, worker, now); },
        [&](const asyncopt::simulation& so_far) { now = so_far.time; });
    return search;
}

auto lowest_of(const support::fitness_with_context& f, const asyncopt::options& options) {
    return asyncopt::minimize(f, asyncopt::box(2, -5, 5), options);
}

} // namespace

TEST_CASE("an outage is waited out") {
    const failure_counter updater;
    const double start = GENERATE(3.0, 20.0);
    const auto search =
        simulate_failures(updater, GENERATE(1, 7), [&](const auto& job, asyncopt::worker_id, double now) {
            return now > start && now < start + 30 ? asyncopt::failure("no licence") : bowl(job.x);
        });
    CHECK(search.reason() == asyncopt::stop_reason::budget);
    CHECK((search.evaluations() == 400 && search.failures() == 0 && search.excused() > 0));
    CHECK(*updater.told == 0);
}

TEST_CASE("an outage that lasts ends the run, with its cause") {
    const auto search = simulate_failures({}, GENERATE(1, 7), [&](const auto& job, asyncopt::worker_id, double now) {
        return now > 10 ? asyncopt::failure("no licence") : bowl(job.x);
    });
    CHECK(search.reason() == asyncopt::stop_reason::outage);
    CHECK((search.failures() == 0 && !search.confirmed()));
    CHECK(search.explanation() == "no licence");
}

TEST_CASE("a broken worker costs no budget, however quick it is, and is named") {
    const failure_counter updater;
    const double breaks = GENERATE(-1.0, 5.0);
    auto search = simulate_failures(updater, 8, [&](const auto& job, asyncopt::worker_id worker, double now) {
        if (worker == 7 && (now > breaks || job.id > 100)) return asyncopt::failure("no data file");
        return asyncopt::outcome(bowl(job.x));
    });
    CHECK((search.confirmed() && search.evaluations() == 400 && search.failures() == 0));
    CHECK(*updater.told == 0);
    CHECK(has(search.take_notes().at(0), "worker 7 fails at a point that is known to work"));
}

TEST_CASE("a bad region is no outage, and costs few probes") {
    const failure_counter updater;
    const double edge = GENERATE(-4.0, 0.0, 4.0);
    int probes = 0;
    const auto search = simulate_failures(updater, GENERATE(1, 7), [&](const auto& job, asyncopt::worker_id, double) {
        probes += job.purpose == asyncopt::purpose::probe ? 1 : 0;
        return job.x[0] < edge ? asyncopt::failure("diverged") : bowl(job.x);
    });
    CHECK((search.confirmed() && search.evaluations() == 400 && search.excused() == 0));
    CHECK(*updater.told > search.failures() / 2);
    CHECK(probes <= 25);
}

TEST_CASE("a run that an outage has stopped goes on from its journal with its whole budget") {
    const support::scratch_folder folder;
    std::atomic<int> good = 0;
    std::atomic<int> until = 30;
    const auto f = [&](asyncopt::point x, const asyncopt::context&) {
        if (++good > until) throw std::runtime_error((--good, "no licence"));
        return bowl(x);
    };
    const asyncopt::options options{.max_evaluations = 100,
                                    .threads = GENERATE(1, 4),
                                    .journal = {folder.path / "run.csv"},
                                    .max_outage = std::chrono::milliseconds(20)};
    const auto stopped = lowest_of(f, options);
    CHECK(stopped.reason == asyncopt::stop_reason::outage);
    CHECK((stopped.evaluations == 30 && !stopped.confirmed));
    CHECK(has(error_of<asyncopt::fitness_error>([&] { lowest_of(f, options); }),
              "the last: the fitness threw: no licence"));
    until = 1000;
    const auto found = lowest_of(f, options);
    CHECK((found.resumed == 30 && found.evaluations == 100 && found.failures == 0 && found.confirmed));
}

TEST_CASE("a model that never worked leaves its journal the whole budget") {
    const support::scratch_folder folder;
    const asyncopt::options options{.max_evaluations = 20, .threads = 1, .journal = {folder.path / "run.csv"}};
    const auto broken = [](asyncopt::point, const asyncopt::context&) { return asyncopt::failure("no input"); };
    CHECK(has(error_of<asyncopt::fitness_error>([&] { lowest_of(broken, options); }), "all 20 evaluations failed"));
    const auto found = lowest_of([](asyncopt::point x, const asyncopt::context&) { return bowl(x); }, options);
    CHECK((found.evaluations == 20 && found.failures == 0));
}

TEST_CASE("a fitness that hangs is told to stop, and one that is only slow is not lost", "[waits]") {
    using namespace std::chrono_literals;
    const bool first = GENERATE(false, true);
    const auto f = [&](asyncopt::point x, const asyncopt::context& job) -> asyncopt::outcome {
        if ((x[0] != 4.123 && x[0] != 3.123) || x[1] != 0) return bowl(x);
        if (!starling::detail::pause(x[0] == 4.123 ? 1h : 450ms, job.stop)) return asyncopt::failure("stopped");
        return -1.0;
    };
    asyncopt::options options{
        .max_evaluations = 7, .threads = GENERATE(1, 2), .starts = {{3.123, 0}}, .hang_after = 200ms};
    if (!first) options.starts.insert(options.starts.begin(), {0, 0});
    CHECK(lowest_of(f, options).value == -1);

    options.starts.back() = {4.123, 0};
    options.hang_after = 50ms;
    const auto found = lowest_of(f, options);
    CHECK((found.confirmed && found.failures == 1));
    CHECK(has(found.first_failure, "it seemed to hang after"));
}

TEST_CASE("bad points on hosts that cannot be chosen are charged, and set no host down") {
    asyncopt::search search(asyncopt::box(2, -5, 5), failure_counter{}, {.max_evaluations = 5000});
    starling::random_stream random(1);
    std::vector<asyncopt::job<Eigen::VectorXd>> queue;
    int calls = 0;
    for (; !search.done(); ++calls) {
        for (std::optional<asyncopt::job<Eigen::VectorXd>> job; queue.size() < 100 && (job = search.try_ask());)
            queue.push_back(*job);
        std::swap(queue.at(static_cast<std::size_t>(random.below(std::ssize(queue)))), queue.back());
        search.tell(queue.back().id, queue.back().x[0] < -2 ? std::nan("") : bowl(queue.back().x), random.below(300));
        queue.pop_back();
    }
    CHECK(calls == 5000);
    CHECK(search.take_notes().empty());
}

TEST_CASE("a fitness that always hangs ends the run") {
    const auto f = [](asyncopt::point, const asyncopt::context& job) {
        starling::detail::pause(std::chrono::hours(1), job.stop);
        return asyncopt::failure("stopped");
    };
    const asyncopt::options options{.threads = 1, .hang_after = std::chrono::microseconds(200)};
    CHECK(has(error_of<asyncopt::fitness_error>([&] { lowest_of(f, options); }), "before any evaluation had finished"));
}
