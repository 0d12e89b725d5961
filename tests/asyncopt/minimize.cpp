#include <tests/support/optimization.hpp>

#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <sstream>
#include <stdexcept>
#include <stop_token>
#include <vector>

using namespace std::chrono_literals;
using asyncopt::box;
using asyncopt::point;
using asyncopt::stop_reason;

namespace {

auto lowest(const support::fitness& f, const asyncopt::options& options, const box& space = box(3, -5, 5)) {
    return asyncopt::minimize(f, space, options);
}

} // namespace

TEST_CASE("the budget is met exactly, on any number of threads") {
    const int budget = GENERATE(1, 5, 300);
    std::atomic<int> calls = 0;
    const auto result =
        lowest([&](point x) { return ++calls, bowl(x); }, {.max_evaluations = budget, .threads = GENERATE(1, 64)});
    CHECK(calls == budget);
    CHECK(result.evaluations == budget);
    CHECK(result.reason == stop_reason::budget);
    CHECK(result.value == bowl(result.x));
}

TEST_CASE("each stopping rule is reported") {
    constexpr std::int64_t endless = 1'000'000'000'000;
    const support::fitness flat = [](point) { return 2.0; };
    CHECK(lowest(flat, {.target = 2, .threads = 1}).evaluations == 2);
    CHECK(lowest(bowl, {.target = 1e-6, .threads = 4}).reason == stop_reason::target);

    const auto stalled = lowest(flat, {.threads = 1, .stall_evaluations = 40});
    CHECK(stalled.reason == stop_reason::stall);
    CHECK(stalled.evaluations == 42);

    const auto timed = lowest(bowl, {.max_evaluations = endless, .threads = 2, .max_time = 50ms});
    CHECK(timed.reason == stop_reason::time);
    CHECK(timed.seconds >= 0.05);

    std::stop_source source;
    int calls = 0;
    const auto stopper = [&](point x) { return ++calls == 7 && source.request_stop(), bowl(x); };
    const auto stopped = lowest(stopper, {.threads = 1, .stop = source.get_token()});
    CHECK(stopped.reason == stop_reason::requested);
    CHECK(stopped.evaluations == 7);

    const auto unstarted = lowest(bowl, {.stop = source.get_token()});
    CHECK((unstarted.evaluations == 0 && std::isnan(unstarted.value) && unstarted.x.size() == 0));
}

TEST_CASE("impossible settings are refused before any evaluation") {
    int calls = 0;
    const auto refusal = [&](const asyncopt::options& options) {
        return error_of([&] { lowest([&](point) { return ++calls; }, options); });
    };
    CHECK(has(refusal({.max_evaluations = 0}), "max_evaluations = 0"));
    CHECK(has(refusal({.max_evaluations = -4}), "max_evaluations = -4"));
    CHECK(has(refusal({.target = std::nan("")}), "target = nan"));
    CHECK(has(refusal({.threads = -1}), "threads = -1"));
    CHECK(has(refusal({.threads = 1'000'000}), "threads = 1000000"));
    CHECK(has(refusal({.max_time = -1s}), "max_time = -1"));
    CHECK(has(refusal({.stall_evaluations = -2}), "stall_evaluations = -2"));
    CHECK(has(refusal({.timeout = 0s}), "timeout = 0"));
    CHECK(has(refusal({.starts = {Eigen::Vector3d(0, 9, 0)}}), "x[1] = 9 is outside"));
    CHECK(has(refusal({.starts = {{3, 1}}}), "2 entries"));
    CHECK(calls == 0);
}

TEST_CASE("failures are counted and do not end the run") {
    std::atomic<int> failed = 0;
    const auto flaky = [&](point x) {
        if (x[0] < 0) return ++failed, std::nan("");
        if (x[1] < 0) throw std::runtime_error(std::to_string(++failed));
        if (x[2] < -2) throw ++failed; // NOLINT(cert-err09-cpp,cert-err61-cpp)
        return bowl(x);
    };
    const auto result = lowest(flaky, {.max_evaluations = 3000, .threads = GENERATE(1, 4)});
    CHECK(result.value < 1e-8);
    CHECK(result.failures == failed);
    CHECK(result.failures > 0);
    CHECK(result.evaluations == 3000);
}

TEST_CASE("a run in which all fails stops early with the first cause") {
    int calls = 0;
    const support::fitness broken = [&](point) -> double {
        throw std::runtime_error("call " + std::to_string(++calls));
    };
    const auto message = [&](const asyncopt::options& options) {
        calls = 0;
        return error_of<asyncopt::fitness_error>([&] { lowest(broken, options); });
    };
    CHECK(message({.max_evaluations = 1'000'000, .threads = 1}) ==
          "asyncopt::minimize: all 1000 evaluations failed; the first: the fitness threw: call 1");
    CHECK(has(message({.max_evaluations = 3, .threads = 1}), "all 3 evaluations"));
    CHECK(has(message({.threads = 1, .max_initial_failures = 7}), "all 7 evaluations"));
}

TEST_CASE("maximize mirrors minimize") {
    const support::fitness hill = [](point x) { return -bowl(x); };
    const auto top = asyncopt::maximize(hill, box(3, -5, 5), {.target = -1e-9, .threads = 1});
    const auto bottom = lowest(bowl, {.target = 1e-9, .threads = 1});
    CHECK(top.reason == stop_reason::target);
    CHECK(top.x == bottom.x);
    CHECK(top.value == -bottom.value);
}

TEST_CASE("starting points are evaluated first, exactly as given") {
    const box space{asyncopt::parameter::logarithmic("a", 0.01, 100), asyncopt::parameter::real("b", -5, 5)};
    const std::vector<Eigen::VectorXd> starts{Eigen::Vector2d(0.3, 2), Eigen::Vector2d(7, -5)};
    std::vector<Eigen::VectorXd> seen;
    lowest([&](point x) { return bowl(seen.emplace_back(x)); },
           {.max_evaluations = 2, .threads = 1, .starts = {starts[0], {7, -5}}}, space);
    CHECK(seen == starts);
}

TEST_CASE("the observer and the history see every improvement") {
    std::vector<double> records;
    std::int64_t count = 0;
    bool consistent = true;
    const auto observer = [&](const asyncopt::evaluation<Eigen::VectorXd>& e) {
        const bool lower = records.empty() || e.result.value() < records.back();
        if (lower) records.push_back(e.result.value());
        consistent = consistent && e.number == ++count && e.result.value() == bowl(e.x) && e.improved == lower &&
                     present(e.best).value == records.back() && e.worker >= 0 && e.worker < 4;
    };
    const auto result =
        asyncopt::minimize(bowl, box(3, -5, 5), {.max_evaluations = 500, .threads = 4, .history = true}, observer);
    CHECK(consistent);
    CHECK(count == 500);
    std::vector<double> history;
    for (const auto& step : result.history) history.push_back(step.value); // NOLINT(performance-inefficient-*)
    CHECK(history == records);
}

TEST_CASE("a result prints as one line") {
    std::ostringstream text;
    text << lowest(bowl, {.max_evaluations = 2, .starts = {Eigen::Vector3d(1, 2, 3)}});
    CHECK(text.str() == "value 5 at [1, 2, 3] after 2 evaluations; stopped by: budget");
    text << lowest(bowl, {.max_evaluations = 1, .starts = {Eigen::Vector3d(1, 2, 3)}});
    CHECK(has(text.str(), "value 5 (unconfirmed) at"));
}

TEST_CASE("a noisy fitness is reported by its mean, not by its luck") {
    const auto noisy = [](point x, const asyncopt::context& job) {
        return bowl(x) + starling::random_stream(job.seed).normal();
    };
    int close = 0;
    for (std::uint64_t seed = 1; seed <= 9; ++seed) {
        const auto result = asyncopt::minimize(noisy, box(4, -5, 5),
                                               {.max_evaluations = 6000, .seed = seed, .threads = 1, .noisy = true});
        close += bowl(result.x) < 0.1 ? 1 : 0; // a tenth of the noise, which about one run in 25 misses
        CHECK(result.samples >= 50);
        CHECK(std::abs(result.value - bowl(result.x)) < 4 / std::sqrt(result.samples));
    }
    CHECK(close >= 6);
}

TEST_CASE("luck does not meet a noisy target, and a good start is not lost") {
    const std::uint64_t seed = GENERATE(range(1U, 11U));
    starling::random_stream random(seed);
    const support::fitness above = [&](point x) { return 1 + bowl(x) + random.normal(); };
    const auto run = [&](double target) {
        return lowest(above, {.max_evaluations = 3000, .target = target, .seed = seed, .threads = 1, .noisy = true});
    };
    CHECK(run(0.5).reason == stop_reason::budget);
    CHECK(run(3).reason == stop_reason::target);

    const support::fitness well = [&](point x) { return 1 - std::exp(-bowl(x)) + 0.01 * random.normal(); };
    const asyncopt::options options{
        .max_evaluations = 500, .seed = seed, .threads = 1, .starts = {{1.1, 1.1, 1.1}}, .noisy = true};
    CHECK(lowest(well, options, box(3, -10, 10)).value < 0.1);
}
