#include <tests/support/optimization.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <memory>
#include <set>
#include <stdexcept>
#include <thread>
#include <vector>

using namespace std::chrono_literals;
using asyncopt::box;
using asyncopt::point;

namespace {

constexpr asyncopt::differential_evolution small_de{.population = 20};

[[noreturn]] void give_up_when_told(const asyncopt::context& job) {
    while (!job.stop.stop_requested()) std::this_thread::sleep_for(1ms);
    throw std::runtime_error("gave up");
}

} // namespace

TEST_CASE("per_worker gives each thread a fitness of its own") {
    std::set<asyncopt::worker_id> made;
    const auto factory = [&](asyncopt::worker_id worker) {
        made.insert(worker);
        return [worker, home = std::make_unique<std::thread::id>(std::this_thread::get_id())](
                   point x, const asyncopt::context& job) {
            return *home == std::this_thread::get_id() && job.worker == worker ? bowl(x) : std::nan("");
        };
    };
    const auto result = asyncopt::minimize(asyncopt::per_worker(factory), box(2, -5, 5), small_de, {.threads = 3});
    CHECK(made == std::set<asyncopt::worker_id>{0, 1, 2});
    CHECK(result.failures == 0);
}

TEST_CASE("a factory that throws ends the run") {
    const auto broken = asyncopt::per_worker([]() -> support::fitness { throw std::runtime_error("no licence"); });
    CHECK(error_of<std::runtime_error>([&] { asyncopt::minimize(broken, box(2, -5, 5), small_de, {.threads = 3}); }) ==
          "no licence");
}

TEST_CASE("a batch gets rows, and keeps to the budget") {
    std::vector<Eigen::Index> sizes;
    const auto many = [&](asyncopt::points x) {
        sizes.push_back(x.rows());
        return (x.array() - 1).square().rowwise().sum().eval();
    };
    const auto result =
        asyncopt::minimize(asyncopt::batch(many, 8), box(3, -5, 5), small_de, {.max_evaluations = 2003, .threads = 1});
    CHECK(std::ranges::count(sizes, 8) == 250);
    CHECK((sizes.size() == 252 && sizes[250] == 2 && sizes[251] == 1)); // the last repeats the best
    CHECK(result.value < 1e-8);
    CHECK(std::abs(result.value - bowl(result.x)) < 1e-20);
    CHECK(has(error_of([&] { asyncopt::batch(many, -1); }), "size = -1"));
}

TEST_CASE("a batch may fail in part, and must answer every row") {
    std::size_t missing = 0;
    const auto fitness = asyncopt::per_worker([&] {
        return asyncopt::batch(
            [&](asyncopt::points x) {
                std::vector<asyncopt::outcome> results;
                for (const double first : x.col(0))
                    results.push_back(first < 0 ? asyncopt::failure("negative") : first);
                results.resize(results.size() - missing, 0.0);
                return results;
            },
            32);
    });
    const auto run = [&] {
        return asyncopt::minimize(fitness, box(1, -5, 5), small_de, {.max_evaluations = 640, .threads = 2});
    };
    const auto result = run();
    CHECK(result.first_failure == "negative");
    CHECK((result.value >= 0 && result.value < 0.5));
    missing = 1;
    CHECK(has(error_of<asyncopt::fitness_error>(run), "returned 31 values for 32 points"));
}

TEST_CASE("an evaluation that times out fails, whether or not it notices") {
    const auto slow = [](point x, const asyncopt::context& job) {
        if (job.job_id == 0) give_up_when_told(job);
        if (job.job_id == 1) std::this_thread::sleep_for(600ms);
        return job.job_id == 1 ? -1 : bowl(x);
    };
    const auto result =
        asyncopt::minimize(slow, box(2, -5, 5), small_de, {.max_evaluations = 20, .threads = 2, .timeout = 500ms});
    CHECK(result.failures == 2);
    CHECK(result.value >= 0);
    CHECK(has(result.first_failure, "timed out after 0.5 s"));
}

TEST_CASE("evaluations that are called off at the target are not failures") {
    const auto fitness = [](point /*x*/, const asyncopt::context& job) {
        if (job.job_id < 3) give_up_when_told(job);
        return 0.0;
    };
    const auto result = asyncopt::minimize(fitness, box(2, -5, 5), small_de, {.target = 0, .threads = 4});
    CHECK(result.evaluations == 2);
    CHECK(result.failures == 0);
}
