// Outside programs that behave as real ones do.

#include <tests/support/shell.hpp>

#include <starling/support/text.hpp>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <string>

namespace {

/// `O` optimises a bowl at (1, 1), whose program first runs `trouble`, and then adds `$extra`.
struct troubled : support::shell {
    troubled(const std::string& trouble, const std::string& script)
        : support::shell(
              R"(O() { starling optimize --param x=-5:5 --param y=-5:5 --json "$@" -- sh model {x} {y} {seed} {job}; }
                         )" +
                  script,
              {{"model", "echo $4 >> calls; extra=0\n" + trouble + R"(
                           awk -v x=$1 -v y=$2 -v s=$3 "BEGIN { srand(s)
                               printf \"%.17g\n\", (x-1)^2 + (y-1)^2 + $extra }")"}}) {}

    [[nodiscard]] nlohmann::json json() const { return nlohmann::json::parse(out); }
};

} // namespace

TEST_CASE("a noisy program is found out") {
    const troubled run("extra='2 * (rand() + rand() + rand()) - 3'", "O --max-evaluations 800 --quiet");
    CHECK((run.status == 0 && run.json()["noisy"] == true));
    CHECK(std::abs(run.json()["value"].get<double>()) < 1); // its luckiest values are below -2
    CHECK(has(run.err, "the fitness is noisy"));
}

TEST_CASE("a program that was edited between sittings is an error with both values") {
    const troubled run("", "O --max-evaluations 40 --journal run.csv > first; sed -i s/extra=0/extra=9/ model; "
                           "O --max-evaluations 90 --journal run.csv");
    CHECK(run.refused(
        1, "it gave " +
               starling::support::to_text(nlohmann::json::parse(run.folder.read("first"))["value"].get<double>()) +
               ", and now gives 9"));
}

TEST_CASE("a licence server that is down for a while costs nothing") {
    const troubled run("n=$(wc -l < calls); [ $n -lt 5 ] || [ $n -gt 16 ] || { echo >> refused; exit 1; }",
                       "O --max-evaluations 40 --threads 2 --journal run.csv; starling report run.csv --json > report");
    CHECK((run.status == 0 && run.json()["value"] < 1e-8));
    const std::size_t refused = run.folder.read("refused").size(); // two copies may read one count of calls
    CHECK(refused >= 11);
    for (const nlohmann::json& counts : {run.json(), nlohmann::json::parse(run.folder.read("report"))})
        CHECK((counts["evaluations"] == 40 && counts["failures"] == 0 && counts["excused"] == refused));
}

TEST_CASE("a licence server that stays down stops the run, which then goes on") {
    const troubled run("[ $4 -lt 5 ] || [ -e up ] || { echo no licence >&2; exit 1; }",
                       "R() { O --max-evaluations 40 --max-outage 0.1 --journal run.csv; }; "
                       "R > first; echo $? > status; touch up; R");
    CHECK(run.folder.read("status") == "3\n");
    CHECK(nlohmann::json::parse(run.folder.read("first"))["reason"] == "outage");
    CHECK(has(run.err, "| no licence"));
    CHECK((run.json()["resumed"] == 5 && run.json()["failures"] == 0 && run.json()["value"] < 1e-8));
}

TEST_CASE("a program that hangs is stopped and named, and the run ends") {
    const troubled run("[ $1 != 4.5 ] || exec sleep 300",
                       "O --max-evaluations 30 --hang-after 0.5 --start 0,0 --start 4.5,0");
    CHECK((run.status == 0 && run.json()["value"] < 1e-8 && run.json()["failures"] == 1));
    CHECK(has(run.err, "job 1 at [x=4.5, y=0] is told to stop: it seemed to hang"));
}

TEST_CASE("eight integers take nine runs") {
    const support::shell run("starling optimize --param a=1:8:int -- sh -c 'echo {a} >> calls; echo {a}'");
    CHECK(has(run.out, "stopped by   exhausted"));
    CHECK(std::ranges::count(run.folder.read("calls"), '\n') == 9);
    CHECK(has(run.err, "best 1 at [a=1]"));
}

TEST_CASE("copies that the user lets share a scratch file never end well on a false value") {
    const support::shell run(
        "starling optimize --param x=-5:5 --threads 3 --max-evaluations 100 --json -- sh model {x}",
        {{"model", "echo $1 > new$$; mv new$$ input; sleep 0.01; awk '{ print ($1 - 1)^2 }' input"}});
    if (run.status != 0) {
        CHECK(has(run.err, " gave "));
    } else {
        const auto result = nlohmann::json::parse(run.out);
        CHECK(std::abs(result["value"].get<double>() - std::pow(result["x"][0].get<double>() - 1, 2)) < 1e-3);
    }
}
