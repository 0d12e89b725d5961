#include <tests/support/optimization.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

namespace {

/// Hands out `total` numbered jobs, again if they are lost, and notes who told what.
struct chores {
    struct job_type {
        std::uint64_t id = 0;
    };
    using result_type = asyncopt::outcome;

    std::int64_t total = 0;
    std::int64_t out = 0;
    std::uint64_t next = 0;
    std::vector<std::pair<asyncopt::worker_id, double>> told{};

    std::optional<job_type> try_ask(asyncopt::worker_id /*worker*/) {
        if (std::ssize(told) + out >= total) return std::nullopt;
        ++out;
        return job_type{next++};
    }
    void tell(std::uint64_t /*id*/, const asyncopt::outcome& result, asyncopt::worker_id worker) {
        --out;
        told.emplace_back(worker, result.value());
    }
    void abandon(std::uint64_t /*id*/) { --out; }
    [[nodiscard]] bool done() const { return std::ssize(told) >= total; }
};

template <class Delays>
asyncopt::simulation simulate(const asyncopt::simulator<Delays>& pool, chores& source) {
    return pool.run(source, [](const chores::job_type&, asyncopt::worker_id) { return 1.0; });
}

template <class Delays>
asyncopt::simulation simulate(const asyncopt::simulator<Delays>& pool, std::int64_t jobs) {
    chores source{jobs};
    return simulate(pool, source);
}

} // namespace

TEST_CASE("equal workers finish in whole rounds") {
    const auto run = simulate(asyncopt::simulator{.workers = 8}, 20);
    CHECK(run.time == 3);
    CHECK(run.jobs == 20);
    CHECK(run.busy == 20.0 / 24);
    CHECK(simulate(asyncopt::simulator{.workers = 100'000}, 200'000).time == 2);
}

TEST_CASE("workers report in the order of their delays") {
    chores source{6};
    const auto delays = [](asyncopt::worker_id worker, starling::random_stream&) { return worker == 0 ? 1 : 2.25; };
    CHECK(simulate(asyncopt::simulator{.workers = 2, .delays = delays}, source).time == 4.5);
    std::vector<asyncopt::worker_id> order;
    order.reserve(source.told.size());
    for (const auto& [worker, value] : source.told) order.push_back(worker);
    CHECK(order == std::vector<asyncopt::worker_id>{0, 0, 1, 0, 0, 1});
}

TEST_CASE("loss, timeouts and sampled delays happen at their rates") {
    const auto lossy = simulate(asyncopt::simulator{.loss = 0.25}, 30'000);
    CHECK(lossy.jobs - lossy.lost == 30'000);
    CHECK(std::abs(lossy.lost - 10'000) < 400);

    asyncopt::simulator measured{.workers = 1, .delays = asyncopt::sampled_delays{{1, 9}}};
    CHECK(std::abs(simulate(measured, 10'000).time - 50'000) < 1500);
    measured.timeout = 2;
    const auto impatient = simulate(measured, 10'000);
    CHECK(impatient.time == static_cast<double>(10'000 + 2 * impatient.lost));
}

TEST_CASE("volunteer-like delays have a mean of 1, and their two spreads") {
    starling::random_stream random(1);
    double sum = 0;
    double between = 0;
    double within = 0;
    for (int worker = 0; worker < 100'000; ++worker) {
        const double first = asyncopt::volunteer_like{}(worker, random);
        sum += first;
        between += std::pow(std::log(first) + 1.25 / 2, 2);
        within += std::pow(std::log(first / asyncopt::volunteer_like{}(worker, random)), 2) / 2;
    }
    CHECK(std::abs(between / 100'000 - 1.25) < 0.03);
    CHECK(std::abs(within / 100'000 - 0.25) < 0.01);
    CHECK(std::abs(sum / 100'000 - 1) < 0.02);
}

TEST_CASE("a seed fixes a simulation, and limits end it") {
    asyncopt::simulator pool{.delays = asyncopt::volunteer_like{}, .loss = 0.1};
    const double first = simulate(pool, 1000).time;
    CHECK(simulate(pool, 1000).time == first);
    pool.seed = 1;
    CHECK(simulate(pool, 1000).time != first);
    CHECK(simulate(asyncopt::simulator{.max_time = 2.5}, 1000).time == 2.5);
    CHECK(simulate(asyncopt::simulator{.max_jobs = 150}, 1000).jobs == 150);
}

TEST_CASE("liars are the first workers, group after group") {
    chores source{400};
    using asyncopt::lie;
    const asyncopt::simulator pool{.workers = 4, .liars = {{1, lie::too_good}, {1, lie::too_bad}, {1, lie::colluding}}};
    CHECK(simulate(pool, source).lies == 300);
    for (const auto& [worker, value] : source.told)
        REQUIRE(std::array{value < 1, value > 1, value == -1, value == 1}.at(static_cast<std::size_t>(worker)));
}

TEST_CASE("a simulator refuses settings that cannot work, and does not hang") {
    const auto refusal = [](const auto& pool) { return error_of<starling::error>([&] { simulate(pool, 10); }); };
    CHECK(has(refusal(asyncopt::simulator{.workers = 0}), "workers = 0"));
    CHECK(has(refusal(asyncopt::simulator{.loss = 1}), "loss = 1"));
    CHECK(has(refusal(asyncopt::simulator{.workers = 5, .liars = {{.count = 6}}}), "liars.count = 6"));
    CHECK(has(refusal(asyncopt::simulator{.timeout = 0.5}), "no job comes back"));
    CHECK(has(refusal(asyncopt::simulator{.delays = asyncopt::sampled_delays{}}), "samples is empty"));
    CHECK(has(refusal(asyncopt::simulator{.delays = asyncopt::sampled_delays{{1, -2}}}), "samples[1] = -2"));
}

TEST_CASE("the event queue gives events in the order of a multimap") {
    asyncopt::detail::event_queue events;
    std::multimap<double, std::int64_t> oracle;
    starling::random_stream random(1);
    for (std::int64_t step = 0; step < 20'000; ++step) {
        if (oracle.empty() || random.chance(step < 10'000 ? 0.6 : 0.4)) {
            const auto time = static_cast<double>(random.below(200)) / 4;
            events.push(time, step);
            oracle.emplace(time, step);
        } else {
            REQUIRE((events.next_time() == oracle.begin()->first && events.next_worker() == oracle.begin()->second));
            events.pop();
            oracle.erase(oracle.begin());
        }
    }
}

TEST_CASE("the table of open jobs holds what a set would") {
    asyncopt::detail::job_table<std::uint64_t> table(0);
    std::set<std::uint64_t> oracle;
    starling::random_stream random(1);
    for (std::int64_t id = 0; id < 20'000; id += random.chance(0.01) ? 300 : 1) {
        table.open(table.draft() = static_cast<std::uint64_t>(id));
        oracle.insert(static_cast<std::uint64_t>(id));
        const auto any =
            static_cast<std::uint64_t>(id - random.below(random.chance(0.9) ? std::min(id + 1, 3L) : id + 1));
        if (random.chance(0.01)) {
            const auto next = oracle.lower_bound(any);
            REQUIRE(table.next_from(any).second == (next != oracle.end() ? *next : *oracle.begin()));
        }
        const std::uint64_t* const closed = table.close(any);
        REQUIRE((oracle.erase(any) == 1 ? closed != nullptr && *closed == any : closed == nullptr));
    }
    CHECK(table.ids() == std::vector(oracle.begin(), oracle.end()));
}
