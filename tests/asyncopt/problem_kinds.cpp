#include <asyncopt/detail/backends/mpi/summary.hpp>
#include <asyncopt/detail/backends/remote/wire.hpp>
#include <asyncopt/report.hpp>
#include <asyncopt/runtime/any_search.hpp>
#include <examples/nist/regression.hpp>
#include <tests/support/optimization.hpp>

#include <cmath>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace {

using asyncopt::parameter;

asyncopt::box kernel_space() {
    return {parameter::choice("kernel", {"linear", "rbf", "poly"}),
            parameter::integer("degree", 2, 4).when("kernel", {"poly"}),
            parameter::choice("cache", {64, 16}).when("kernel", {"rbf", "poly"}),
            parameter::stepped("shift", -0.3, 0.05, 0.1).when("cache", {16})};
}

} // namespace

TEST_CASE("a conditional space is searched point by point, and each once") {
    const asyncopt::box space = kernel_space();
    std::set<std::vector<double>> seen;
    const support::fitness count = [&](asyncopt::point x) {
        seen.insert({x.begin(), x.end()});
        return (space.chosen(x, "kernel") == "poly" ? x[1] : 9) + x[2] + std::abs(x[3]);
    };
    const auto found = asyncopt::minimize(count, space, {.max_evaluations = 200, .threads = 1});
    CHECK(found.reason == asyncopt::stop_reason::exhausted);
    CHECK(seen.size() == 1 + (1 + 4) + 3 * (1 + 4));
    asyncopt::any_search search(space, {}, {}, {.max_evaluations = 200});
    int new_points = 0;
    while (const auto job = search.try_ask()) {
        new_points += job->purpose == asyncopt::purpose::explore ? 1 : 0;
        search.tell(job->id, count(job->x));
    }
    CHECK(new_points == 21);
    CHECK(found.x == Eigen::Vector4d(2, 2, 16, 0));
    CHECK(found.at_bounds == std::vector<std::string>{"degree", "shift"});
}

TEST_CASE("faulty choices, steps and conditions are refused by name") {
    const auto refusal = [](std::vector<parameter> parameters) {
        return error_of([&] { return asyncopt::box(parameters); });
    };
    const parameter a = parameter::choice("a", {"x", "y"});
    CHECK(has(error_of([] { return parameter::choice("a", std::vector<std::string>{}); }), "[a] has no options"));
    CHECK(has(refusal({parameter::choice("a", {"x", "y", "x"})}), "[a] has 'x' twice"));
    CHECK(has(refusal({parameter::choice("a", {"1", "1.0"})}), "[a] has '1.0' twice"));
    CHECK(has(refusal({a.when("b", {"x"})}), "[a] is on 'b', but no parameter"));
    CHECK(has(refusal({a.when("b", {"x"}), parameter::choice("b", {"x", "z"}).when("a", {"x"})}),
              "[a] leads in a circle"));
    CHECK(has(refusal({a, parameter::real("b", 0, 1).when("a", {"z"})}), "has no option 'z'"));
    CHECK(has(refusal({a.when("b", {1}), parameter::integer("b", 0, 1)}), "which is not a choice"));
    CHECK(has(refusal({parameter::stepped("t", 0, 1, 2)}), "step[t] = 2 is larger than the range"));
}

TEST_CASE("every part of an outcome survives the wire") {
    const std::string name = "a \"b\",\nextra \\x20";
    const asyncopt::outcome sent =
        constrained(asyncopt::residuals(Eigen::Array2d(3, 4)), {-1}, {0.25, -2}, 0.5).with(name, 7).with("-", INFINITY);
    const asyncopt::outcome got = asyncopt::detail::read_outcome(asyncopt::detail::write_outcome(sent));
    CHECK(got.value() == 25);
    CHECK(got.violation() == 1.5);
    CHECK(std::ranges::equal(got.residuals(), sent.residuals()));
    CHECK(got.extras() == sent.extras());
    CHECK(asyncopt::detail::read_outcome("value 1 -2 3").violation() == 3); // as protocol 1 has it
    CHECK(asyncopt::detail::read_outcome("value 0 residuals 1 2").value() == 5);
    CHECK(has(error_of([] { return asyncopt::detail::read_outcome("value 1 extra a"); }), "not a number"));
    CHECK(asyncopt::objectives({1, NAN}).failed());
}

TEST_CASE("a fit and a front survive the summary that ranks exchange") {
    const asyncopt::box space(2, 0, 3);
    for (const bool fits : {true, false}) {
        const support::fitness fitness = [&](asyncopt::point x) {
            return (fits ? asyncopt::residuals({x[0] - 1, x[0] - 2, x[1] + 1})
                         : asyncopt::objectives({x[0], 3 - x[0] + x[1]}))
                .with("a, b", x[0]);
        };
        const auto sent = asyncopt::minimize(fitness, space, {.max_evaluations = 60, .threads = 1});
        const auto got = asyncopt::detail::read_summary(space, asyncopt::detail::write_summary(space, sent));
        CHECK(got.extras == sent.extras);
        CHECK(got.at_bounds == sent.at_bounds);
        CHECK(got.fit.has_value() == fits);
        REQUIRE(got.front.size() == sent.front.size());
        if (got.fit && sent.fit) CHECK(got.fit->correlations == sent.fit->correlations);
        if (!fits) CHECK(got.front.at(3).objectives == sent.front.at(3).objectives);
    }
}

TEST_CASE("an updater for one objective refuses several") {
    const support::fitness two = [](asyncopt::point x) { return asyncopt::objectives({x[0], -x[0]}); };
    CHECK(has(error_of<asyncopt::fitness_error>(
                  [&] { return asyncopt::minimize(two, asyncopt::box(1, 0, 1), asyncopt::cma_es{}, {.threads = 1}); }),
              "2 objectives"));
}

TEST_CASE("an exported table gives its results back") {
    const support::scratch_folder folder;
    const asyncopt::box space = kernel_space();
    const support::fitness fitness = [](asyncopt::point x) {
        return asyncopt::constrained(x.sum(), {x[0] - 1}, {0.0});
    };
    const asyncopt::options options{.max_evaluations = 15, .threads = 1, .journal = {folder.file("run.csv", "")}};
    asyncopt::minimize(fitness, space, options);
    const std::string table = csv_table(asyncopt::tabulate_journal(options.journal.path));
    const auto from_journal = asyncopt::read_results(options.journal.path, space);
    const auto from_table = asyncopt::parse_results(table, "table", space);
    REQUIRE(from_table.size() == 15);
    REQUIRE(from_journal.size() == 15);
    for (std::size_t i = 0; i < 15; ++i) {
        Eigen::VectorXd x = from_table[i].x;
        space.reset_inactive(x);
        CHECK(from_table[i].result.value() == x.sum());
        CHECK(from_table[i].result.violation() == from_journal[i].result.violation());
    }
}

TEST_CASE("NIST's standard errors come out of a fit", "[data]") {
    for (const std::string name : {"Misra1a", "Thurber", "MGH10", "Nelson", "Bennett5", "Hahn1"}) {
        INFO(name);
        const nist::regression problem(support::data_folder() / "nist" / (name + ".dat"));
        const support::fitness misfits = [&](asyncopt::point b) { return asyncopt::residuals(problem.residuals(b)); };
        const auto found = asyncopt::minimize(
            misfits, problem.space(),
            {.max_evaluations = 50'000, .target = problem.certified_sum() * (1 + 1e-6), .threads = 1});
        REQUIRE(found.fit.has_value());
        const asyncopt::fit_statistics fit = found.fit.value_or(asyncopt::fit_statistics{});
        CHECK(fit.converged);
        CHECK((fit.standard_errors.array() / problem.certified_errors().array() - 1).abs().maxCoeff() < 0.02);
    }
}
