#include <tests/support/checksums.hpp>
#include <tests/support/optimization.hpp>

#include <asyncopt/journal_table.hpp>

#include <boost/algorithm/string/replace.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <stop_token>
#include <string>
#include <vector>

namespace {

struct recorded_run : support::scratch_folder {
    asyncopt::box space{3, -5, 5};
    asyncopt::options options{.max_evaluations = 300, .seed = 1, .threads = 1, .journal = {path / "run.csv"}};
    int calls = 0;

    /// Stops once the fitness has been called `until` times in all.
    template <class Updater = asyncopt::portfolio>
    auto go(int until = -1, const Updater& updater = {}) {
        const std::stop_source stop;
        options.stop = stop.get_token();
        const support::fitness f = [&](asyncopt::point x) {
            if (++calls == until) stop.request_stop();
            if (x[0] > 4) return asyncopt::failure("=1+1, \"far\"\nout");
            return asyncopt::constrained(asyncopt::functions::rastrigin{}(x), {x[1] - 3, x[2] - 3});
        };
        return asyncopt::minimize(f, space, updater, options);
    }

    [[nodiscard]] std::string text() const { return read("run.csv"); }
    void rewrite(const std::string& text) const { static_cast<void>(file("run.csv", text)); }

    /// The message, if the run is refused and the file left as it is.
    std::string refusal() {
        const std::string before = text();
        std::string message = error_of<starling::file_error>([&] { go(); });
        CHECK(text() == before);
        return message;
    }
};

} // namespace

TEST_CASE("a run that is stopped and resumed equals the unbroken one") {
    recorded_run whole;
    recorded_run broken;
    whole.options.noisy = broken.options.noisy = GENERATE(false, true);
    whole.options.history = broken.options.history = true;
    whole.options.starts = broken.options.starts = {{1, 2, 2}, {0.5, 0.5, 0.5}, {4.5, 0, 0}};
    const auto expected = whole.go();
    REQUIRE(expected.failures > 0);
    for (const int until : {1, 40, 41, 250}) CHECK(broken.go(until).reason == asyncopt::stop_reason::requested);
    const auto found = broken.go();
    CHECK((broken.calls == 300 || broken.calls == 301)); // a resumption may find no repeat left to bring forward
    CHECK(found.resumed == 250);
    CHECK(found.x == expected.x);
    CHECK(found.value == expected.value);
    // How often the best is repeated depends on its value at that moment, so one run may fit in a further new point.
    const auto new_points = [](const recorded_run& run) {
        std::vector<std::string> points;
        std::istringstream lines(run.text());
        for (std::string line; std::getline(lines, line);) {
            if (!line.starts_with("ask,") || has(line, "repeat")) continue;
            line.erase(line.rfind(','));
            points.push_back(line.substr(line.rfind(",,")));
        }
        return points;
    };
    const auto unbroken = new_points(whole);
    const auto resumed = new_points(broken);
    const auto [left, right] = std::ranges::mismatch(unbroken, resumed);
    CHECK((left == unbroken.end() || right == resumed.end()));
    const auto further = std::abs(std::ssize(unbroken) - std::ssize(resumed));
    CHECK(further <= 2);
    CHECK(std::abs(found.failures - expected.failures) <= further);
    CHECK(found.first_failure == expected.first_failure);
    CHECK(found.history.size() == expected.history.size());
}

TEST_CASE("a finished run only repeats its best, unless its budget is raised") {
    recorded_run run;
    const double first = run.go().value;
    const std::string finished = run.text();
    const auto again = run.go();
    CHECK((again.value == first && again.evaluations == 300 && again.confirmed));
    CHECK(run.calls == 301);
    for (const int budget : {500, 900}) {
        run.options.max_evaluations = budget;
        CHECK(run.go().value <= first);
        CHECK(run.calls == budget + 1);
    }
    CHECK(run.text().starts_with(finished));
}

TEST_CASE("a journal that is cut at any byte resumes, and repeats only what was cut off") {
    recorded_run run;
    run.options.max_evaluations = 8;
    const auto expected = run.go(-1, asyncopt::differential_evolution{});
    const std::string whole = run.text();
    for (std::size_t size = 0; size < whole.size(); size += 7) {
        int kept = 0;
        for (std::size_t at = 0; (at = whole.find("\ntell,", at + 1)) != std::string::npos;)
            kept += whole.find('\n', at + 1) <= size ? 1 : 0;
        run.rewrite(whole.substr(0, size));
        run.calls = 0;
        REQUIRE(run.go(-1, asyncopt::differential_evolution{}).x == expected.x);
        REQUIRE((run.calls == 8 - kept || run.calls == 9 - kept)); // and perhaps the best
    }
}

TEST_CASE("a damaged, missing or foreign line is refused by its number") {
    recorded_run run;
    run.go(20);
    const std::string sound = run.text();
    const std::size_t start = sound.find("\ntell,5,") + 1;
    const std::string line = "line " + std::to_string(1 + std::count(sound.data(), &sound[start], '\n'));
    run.rewrite(std::string(sound).replace(start, 6, "tell,6"));
    CHECK(has(run.refusal(), line + " is damaged"));
    run.rewrite(std::string(sound).erase(start, sound.find('\n', start) + 1 - start));
    CHECK(has(run.refusal(), line + " is damaged"));
    run.rewrite("a,b\n1,2\n");
    CHECK(has(run.refusal(), "not a Starling journal"));
    run.rewrite(boost::replace_first_copy(sound, "starling journal 2", "starling journal 3"));
    CHECK(has(run.refusal(), "format version 3"));

    run.rewrite("\xEF\xBB\xBF" + boost::replace_all_copy(sound, "\n", "\r\n\r\n"));
    CHECK(run.go().resumed == 20);
}

TEST_CASE("a row without the numbers that it needs is refused, whatever its checksum") {
    const auto refusal = [](const char* cells) {
        return error_of([&] { return asyncopt::detail::journal_row::parse(cells); });
    };
    CHECK(has(refusal("pool,,,,0.5,,,,,"), "the pool has no size"));
    CHECK(has(refusal("tell,1,,0,nan,2,,,1,1"), "not finite"));
    CHECK(has(refusal("best,,,,0.5,-inf,,,1,1"), "not finite"));
}

TEST_CASE("the journal of another problem is refused") {
    recorded_run run;
    run.go(20);
    SECTION("space") {
        run.space = asyncopt::box(3, -5, 6);
        CHECK(has(run.refusal(), "its space is 'box -5:5 -5:5 -5:5', and this run's is 'box -5:6"));
    }
    SECTION("name") {
        run.options.journal.name = "model 2";
        CHECK(has(run.refusal(), "its name is '', and this run's is 'model 2'"));
    }
    SECTION("seed") {
        run.options.seed = 2;
        CHECK(has(run.refusal(), "its seed is '1'"));
    }
}

TEST_CASE("a journal has one user at a time") {
    recorded_run run;
    run.go(20);
    {
        const asyncopt::journal first(run.options.journal, run.space, asyncopt::portfolio{}, {.seed = 1});
        CHECK(has(run.refusal(), "another run is using this journal"));
    }
    CHECK(run.go().resumed == 20);
}

TEST_CASE("results are adopted when the updater has changed, and later sittings replay") {
    recorded_run run;
    const auto before = run.go(150, asyncopt::differential_evolution{});
    const auto open = [&] {
        return asyncopt::journal(run.options.journal, run.space, asyncopt::portfolio{},
                                 {.max_evaluations = 300, .seed = 1});
    };
    CHECK(has(open().notes().at(0), "were adopted instead of replayed"));
    CHECK(present(open().search().best()).x == before.x);
    const auto after = run.go();
    CHECK(run.calls == 300);
    CHECK(after.value <= before.value);
    CHECK(open().notes().empty());
    CHECK(present(open().search().best()).x == after.x);
}

TEST_CASE("a job that was in flight when the updater changed is still accepted, once") {
    const support::scratch_folder folder;
    const auto open = [&](std::int64_t population) {
        return asyncopt::journal({folder.path / "run.csv"}, asyncopt::box(3, -5, 5),
                                 asyncopt::differential_evolution{.population = population}, {});
    };
    const auto late = [&] {
        auto run = open(5);
        for (int turn = 0; turn < 30; ++turn) run.tell(run.ask().id, turn);
        return run.ask();
    }();
    CHECK(open(50).tell(late.id, -1) == asyncopt::receipt::accepted);
    CHECK(open(50).tell(late.id, -2) == asyncopt::receipt::repeated);
    CHECK(present(open(50).search().best()).x == late.x);
    CHECK(present(open(50).search().best()).value == -1);
}

TEST_CASE("a loop of one's own resumes with its suggestions and its recent jobs, not those lost long ago") {
    const support::scratch_folder folder;
    const auto open = [&] {
        return asyncopt::journal({folder.path / "run.csv"}, asyncopt::box(1, -5, 5), asyncopt::differential_evolution{},
                                 {});
    };
    {
        auto run = open();
        run.ask();
        for (int turn = 0; turn < 100; ++turn) run.tell(run.ask().id, turn);
        run.ask();
        run.suggest(Eigen::VectorXd::Ones(1));
    }
    auto run = open();
    CHECK(run.ask().id == 101);
    CHECK(run.ask().x[0] == 1);
}

TEST_CASE("a model that has broken since the last sitting does not use up the budget") {
    recorded_run run;
    run.go(20);
    const support::fitness broken = [](asyncopt::point) { return asyncopt::failure("no licence"); };
    run.options.stop = {};
    run.options.max_outage = std::chrono::milliseconds(10);
    CHECK(has(error_of<asyncopt::fitness_error>([&] { asyncopt::minimize(broken, run.space, run.options); }),
              "resumed failed, at no cost in budget; the last: no licence"));
    CHECK(run.go().resumed == 20);
    CHECK(run.calls == 300);
}

TEST_CASE("a validated run resumes with its records, and adopts no false claim") {
    const support::scratch_folder folder;
    const auto open = [&](const asyncopt::differential_evolution& updater) {
        return asyncopt::journal({folder.path / "run.csv"}, asyncopt::box(3, -5, 5), updater,
                                 asyncopt::detail::rules_of(asyncopt::optimistic{}), {.max_evaluations = 3000});
    };
    const auto original = [&] {
        auto run = open({});
        asyncopt::simulator{.workers = 20, .loss = 0.1, .liars = {{.count = 3, .repeats = 1}}, .max_jobs = 1500}.run(
            run, [](const auto& job, asyncopt::worker_id) { return bowl(job.x); });
        return run.search();
    }();
    const auto resumed = open({.population = GENERATE(100, 30)}).search();
    CHECK(resumed.evaluations() == original.evaluations());
    CHECK(resumed.audit().checks == original.audit().checks);
    CHECK(resumed.audit().shut_out == 3);
    CHECK(present(resumed.best()).x == present(original.best()).x);
    CHECK(present(resumed.best()).value == bowl(present(resumed.best()).x));
}

TEST_CASE("any text is one inert cell, and comes back as it was") {
    starling::random_stream random(1);
    const std::string letters("=+-@,;\"'\\\n\r\t\0xn1 \xC3", 18);
    for (int trial = 0; trial < 2000; ++trial) {
        std::string text;
        while (text.empty() || random.chance(0.8)) text += letters[static_cast<std::size_t>(random.below(18))];
        const std::string line = asyncopt::detail::text_cell(text) + ",next";
        std::string_view cells = line;
        REQUIRE(asyncopt::detail::read_text_cell(asyncopt::detail::take_cell(cells)) == text);
        REQUIRE(cells == "next");
        REQUIRE(line.find_first_of("\r\n") == std::string::npos);
        REQUIRE(std::string("'xn").find(line[line.starts_with('"') ? 1 : 0]) != std::string::npos);
    }
}

TEST_CASE("a journal's table has what the fitness was asked and what it said") {
    recorded_run run;
    const auto found = run.go();
    const asyncopt::journal_table table = asyncopt::tabulate_journal(run.options.journal.path);
    REQUIRE(std::ssize(table.values) == found.evaluations);
    REQUIRE((table.parameters.size() == 3 && table.parameters[2].numbers.size() == table.values.size()));
    CHECK(std::ranges::count(table.failures, "=1+1, \"far\"\nout") == found.failures);
    for (std::size_t i = 0; i < table.values.size(); ++i) {
        const Eigen::VectorXd x = Eigen::Vector3d(table.parameters[0].numbers[i], table.parameters[1].numbers[i],
                                                  table.parameters[2].numbers[i]);
        if (x[0] > 4) {
            CHECK(std::isnan(table.values[i]));
        } else {
            CHECK(table.values[i] == asyncopt::functions::rastrigin{}(x));
            CHECK(table.violations[i] == std::max(x[1] - 3, 0.0) + std::max(x[2] - 3, 0.0));
        }
    }
}

TEST_CASE("a journal whose parameter has both names and numbers has no table") {
    recorded_run run;
    run.options.starts = {{0.125, 0.375, 0.625}, {1.125, 1.375, 1.625}};
    run.go();
    for (const char* const cell : {",0.375,", ",1.375,"}) {
        const std::string edited = boost::replace_all_copy(run.text(), cell, ",high,");
        const auto path = run.file("edited.csv", support::with_checksums(edited));
        CHECK(has(error_of<starling::file_error>([&] { return asyncopt::tabulate_journal(path); }),
                  "both names and numbers"));
    }
}
