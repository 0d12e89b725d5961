#include <tests/support/optimization.hpp>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>

namespace {

/// Not a search: it wants numbers squared, and allows only so many jobs out at once.
struct squares_source {
    struct job_type {
        std::uint64_t id;
    };
    using result_type = std::uint64_t;

    std::uint64_t total = 0;
    std::uint64_t most_out = 0;
    std::uint64_t asked = 0;
    std::uint64_t told = 0;
    std::uint64_t sum = 0;

    std::optional<job_type> try_ask(asyncopt::worker_id /*worker*/) {
        if (asked == total || asked - told == most_out) return std::nullopt;
        return job_type{asked++};
    }
    void tell(std::uint64_t /*id*/, std::uint64_t square, asyncopt::worker_id /*worker*/) {
        ++told;
        sum += square;
    }
    [[nodiscard]] bool done() const { return told == total; }
};

std::uint64_t square(const squares_source::job_type& job, asyncopt::worker_id /*worker*/) {
    return job.id * job.id;
}

} // namespace

TEST_CASE("the thread executor runs any source to its end") {
    squares_source source{.total = 3000, .most_out = GENERATE(1U, 3U, 1000U)};
    asyncopt::thread_executor{.threads = GENERATE(1, 2, 16)}.run(source, square);
    CHECK(source.sum == 2999ULL * 3000 * 5999 / 6);
}

TEST_CASE("the thread executor reports a source that is stuck") {
    squares_source source{.total = 10, .most_out = 0};
    CHECK(has(error_of<starling::error>([&] { asyncopt::thread_executor{4}.run(source, square); }), "none to give"));
}

TEST_CASE("an exception on one thread ends the run on all") {
    squares_source source{.total = 1'000'000'000'000, .most_out = 2};
    const auto work = [](const squares_source::job_type& job, asyncopt::worker_id /*worker*/) {
        return job.id == 50 ? throw std::runtime_error("job 50") : job.id;
    };
    CHECK(error_of<std::runtime_error>([&] { asyncopt::thread_executor{8}.run(source, work); }) == "job 50");
}

TEST_CASE("no worker waits for a slow one") {
    // The first job ends only when all others have but the last repeat, so that any barrier would hang here.
    constexpr int budget = 3000;
    std::atomic<int> finished = 0;
    const auto fitness = [&](asyncopt::point x, const asyncopt::context& job) {
        while (job.job_id == 0 && finished < budget - 2) std::this_thread::yield();
        ++finished;
        return bowl(x);
    };
    CHECK(asyncopt::minimize(fitness, asyncopt::box(3, -5, 5), {.max_evaluations = budget, .threads = 3}).evaluations ==
          budget);
}

TEST_CASE("a late success after many failures puts every worker back to work") {
    // Job 0 succeeds once the other worker has failed enough to give up. Later jobs meet in pairs, or hang.
    std::atomic<int> failed = 0;
    std::atomic<int> later = 0;
    const auto fitness = [&](asyncopt::point x, const asyncopt::context& job) {
        if (job.job_id == 0) {
            while (failed < 5) std::this_thread::yield();
            std::this_thread::sleep_for(std::chrono::milliseconds(50));
        } else if (job.job_id <= 5) {
            throw std::runtime_error(std::to_string(++failed));
        } else {
            for (++later; later < 2;) std::this_thread::yield();
        }
        return bowl(x);
    };
    const asyncopt::options options{.max_evaluations = 20, .threads = 2, .max_initial_failures = 5};
    CHECK(asyncopt::minimize(fitness, asyncopt::box(3, -5, 5), options).evaluations == 20);
}
