#include <tests/support/shell.hpp>

#include <nlohmann/json.hpp>

#include <string>

namespace {

/// A script in which `O` optimises a program that notes its calls, and signals its parent at the job named in `stop`.
support::shell journal_script(const std::string& script) {
    return support::shell(R"(O() { starling optimize --param a=1:9 --threads 1 --quiet --json --journal run.csv "$@" \
                                    -- sh model {job} {a}; }
                          )" + script,
                          {{"model", "echo $1 >> calls; echo $2\n"
                                     "if [ \"$(cat stop)\" = $1 ]; then : > stop; kill -INT $PPID; sleep 300; fi"},
                           {"stop", ""}});
}

} // namespace

TEST_CASE("Ctrl-C on a journalled run exits with 3, and the same command goes on") {
    const auto run = journal_script("echo 3 > stop; O --max-evaluations 6 > first; echo $? > status; "
                                    "O --max-evaluations 6");
    CHECK(run.folder.read("status") == "3\n");
    CHECK(run.status == 0);
    CHECK(run.folder.read("calls") == "0\n1\n2\n3\n3\n4\n5\n6\n");
    CHECK(nlohmann::json::parse(run.out)["resumed"] == 3);
}

TEST_CASE("a full disk stops the run, and the earlier results are kept") {
    const auto run = journal_script("(ulimit -f 4; O --max-evaluations 60); echo $? > status; O --max-evaluations 60");
    CHECK(run.folder.read("status") == "1\n");
    CHECK(has(run.err, "run.csv: cannot be written: File too large"));
    CHECK(has(run.err, "was cut short and is dropped"));
    CHECK(nlohmann::json::parse(run.out)["resumed"] > 5);
    CHECK(std::ranges::count(run.folder.read("calls"), '\n') <= 61);
}

TEST_CASE("the journal of another command is refused") {
    const auto run = journal_script("O --max-evaluations 2 > first; "
                                    "starling optimize --param a=1:9 --journal run.csv -- echo {a}");
    CHECK(run.refused(1, "its name is 'sh model {job} {a}', and this run's is 'echo {a}'"));
}

TEST_CASE("a report agrees with the run") {
    const auto run = journal_script("O --max-evaluations 20 > result; starling report run.csv > text; "
                                    "starling report run.csv --json --svg plot.svg");
    const auto result = nlohmann::json::parse(run.folder.read("result"));
    const auto report = nlohmann::json::parse(run.out);
    for (const char* field : {"x", "value", "evaluations", "failures", "parameters"})
        CHECK(report[field] == result[field]);
    CHECK(has(run.folder.read("text"), "20 of 20"));
    CHECK(has(run.folder.read("plot.svg"), "</svg>"));
    CHECK(support::shell("starling report none.csv").refused(1, "none.csv: No such file"));
    CHECK(journal_script("O --max-evaluations 2 > first; starling report run.csv --svg run.csv").refused(2, "run.csv"));
}

TEST_CASE("a journal of format 1 opens whole, and goes on") {
    const support::shell run("cp '" STARLING_FIXTURES "/version-1.journal.csv' run.csv; "
                             "starling report run.csv --json > report; "
                             "starling optimize --function rosenbrock --dim 2 --max-evaluations 30 --json "
                             "--journal run.csv");
    const auto report = nlohmann::json::parse(run.folder.read("report"));
    const auto result = nlohmann::json::parse(run.out);
    CHECK(report["evaluations"] == 12);
    CHECK(result["resumed"] == 12);
    CHECK(result["evaluations"] == 30);
    CHECK(result["value"] <= report["value"]);
}
