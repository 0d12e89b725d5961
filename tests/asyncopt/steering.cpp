// How a host steers a run: the sink, ending it from the fitness, and the setting that an error names.

#include <tests/support/optimization.hpp>

#include <asyncopt/journal_summary.hpp>
#include <starling/sink.hpp>

#include <atomic>
#include <chrono>
#include <cmath>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

namespace {

struct no_licence {
    int code = 0;
};

} // namespace

TEST_CASE("abort_run ends a run with its cause, and the journal keeps what was finished") {
    const support::scratch_folder folder;
    const asyncopt::box space(2, -5, 5);
    asyncopt::options options{.max_evaluations = 100, .threads = GENERATE(1, 3), .journal = {folder.path / "run.csv"}};
    if (GENERATE(false, true)) options.timeout = std::chrono::minutes(5);
    std::atomic<int> calls = 0;
    const auto fitness = [&](asyncopt::point x) {
        try {
            if (++calls == 30) throw no_licence{7};
        } catch (const no_licence&) {
            throw asyncopt::abort_run();
        }
        std::this_thread::yield();
        return bowl(x);
    };
    int code = 0;
    try {
        asyncopt::minimize(fitness, space, options);
    } catch (const no_licence& cause) {
        code = cause.code;
    }
    CHECK(code == 7);
    const asyncopt::journal_summary summary = asyncopt::summarize_journal(options.journal.path);
    CHECK(summary.evaluations == calls - 1);
    CHECK(summary.failures == 0);
    CHECK(asyncopt::minimize(fitness, space, options).resumed == summary.evaluations);
}

TEST_CASE("abort_run ends a batch and a sweep too") {
    const auto abort = [](const auto& /*x*/) -> double { throw asyncopt::abort_run(std::domain_error("stop")); };
    const auto rows = asyncopt::batch([&](asyncopt::points x) { return std::vector{abort(x)}; });
    CHECK(error_of<std::domain_error>([&] { asyncopt::minimize(rows, asyncopt::box(2, 0, 1)); }) == "stop");

    // The word kernel takes over after the first generation.
    std::atomic<int> left = GENERATE(0, 2000);
    const auto ones = [&](const asyncopt::bit_string& x) { return --left < 0 ? abort(x) : x.count(); };
    asyncopt::sweep run(ones, asyncopt::bits(64), asyncopt::cellular{});
    CHECK(error_of<std::domain_error>([&] { run.run(); }) == "stop");
}

TEST_CASE("abort_run keeps the type of what was caught, and works in a factory and an observer") {
    const asyncopt::box space(2, 0, 1);
    const auto abort = []() -> double {
        try {
            throw std::domain_error("stop");
        } catch (const std::exception& base) {
            throw asyncopt::abort_run(base);
        }
    };
    const auto fitness = [&](asyncopt::point) { return abort(); };
    const auto factory = asyncopt::per_worker([&] { return abort(), fitness; });
    const auto observer = [&](const asyncopt::evaluation<Eigen::VectorXd>&) { abort(); };
    CHECK(error_of<std::domain_error>([&] { asyncopt::minimize(fitness, space); }) == "stop");
    CHECK(error_of<std::domain_error>([&] { asyncopt::minimize(factory, space); }) == "stop");
    CHECK(error_of<std::domain_error>([&] { asyncopt::minimize(bowl, space, asyncopt::options{}, observer); }) ==
          "stop");
}

TEST_CASE("a sink may stop the run on the note of a hang") {
    std::stop_source cancel;
    const starling::scoped_sink sink([&](const starling::message&) { cancel.request_stop(); });
    const auto hangs = [&](asyncopt::point, const asyncopt::context&) {
        while (!cancel.stop_requested()) std::this_thread::yield();
        return asyncopt::failure("gave up");
    };
    const asyncopt::options options{
        .threads = 1, .stop = cancel.get_token(), .hang_after = std::chrono::milliseconds(10)};
    CHECK(asyncopt::minimize(hangs, asyncopt::box(2, 0, 1), options).reason == asyncopt::stop_reason::requested);
}

TEST_CASE("notes and progress go to the sink while it is set") {
    std::vector<std::string> notes;
    std::string progress;
    std::size_t total = 0;
    const auto noisy = [](asyncopt::point x, const asyncopt::context& job) {
        return bowl(x) + starling::random_stream(job.seed).normal();
    };
    const auto run = [&] {
        asyncopt::minimize(noisy, asyncopt::box(2, -5, 5), {.max_evaluations = 200, .threads = 1, .progress = true});
    };
    {
        const starling::scoped_sink sink([&](const starling::message& line) {
            if (line.kind == starling::message_kind::note) notes.emplace_back(line.text);
            if (line.kind == starling::message_kind::last_progress) progress = line.text, total = line.total;
            throw std::runtime_error("a sink's own trouble does not end the run");
        });
        run();
    }
    REQUIRE(notes.size() == 1);
    CHECK(notes[0].starts_with("the fitness is noisy"));
    CHECK(has(progress, "200/200 evaluations"));
    CHECK(total == 200);
    run();
    CHECK(notes.size() == 1);
}

TEST_CASE("an argument_error carries the name of its setting") {
    const auto setting = [](const asyncopt::options& options) {
        try {
            asyncopt::minimize(bowl, asyncopt::box(2, 0, 1), options);
        } catch (const starling::argument_error& problem) {
            CHECK(std::string(problem.what()).ends_with(std::string(problem.setting()).append(problem.complaint())));
            return std::string(problem.setting());
        }
        return std::string("(nothing was thrown)");
    };
    CHECK(setting({.max_evaluations = 0}) == "max_evaluations");
    CHECK(setting({.target = std::nan("")}) == "target");
    CHECK(setting({.threads = -1}) == "threads");
    CHECK(setting({.timeout = std::chrono::seconds(0)}) == "timeout");
    CHECK(setting({.starts = {{1, 2, 3}}}).empty());
}
