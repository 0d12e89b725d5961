#include <tests/support/shell.hpp>
#include <tests/support/without_locks.hpp>

#include <nlohmann/json.hpp>

#include <cerrno>
#include <filesystem>
#include <string>

namespace {

/// A run of 12 evaluations with the journal d/run.csv, of which the one numbered `when` does `action` in d. It prints
/// the report of the journal `reported`.
support::shell disturbed_run(int when, const std::string& action, const std::string& reported = "run.csv") {
    return support::shell("mkdir d; starling optimize --param a=1:9 --max-evaluations 12 --journal d/run.csv --name m "
                          "-- sh model {a} > result; starling report --json d/" +
                              reported,
                          {{"model", "echo >> calls; echo $1\nif [ $(wc -l < calls) = " + std::to_string(when) +
                                         " ]; then cd d; " + action + "\nfi"}});
}

int evaluations_in(const support::shell& run) {
    return nlohmann::json::parse(run.out)["evaluations"].get<int>();
}

} // namespace

TEST_CASE("a journal that is replaced, removed or cut short during the run loses no result") {
    const std::string action = GENERATE("cp run.csv t; mv t run.csv", "rm run.csv", ": > run.csv",
                                        "cd ..; rm -r d || :", "head -5 run.csv > ../t; cat ../t > run.csv");
    const auto run = disturbed_run(GENERATE(4, 12), action);
    CHECK(evaluations_in(run) == 12);
    CHECK(has(run.err, "has been written again with every result"));
    CHECK(!exists(run.folder.path / "d/run.csv.displaced-1"));
}

TEST_CASE("another file in a journal's place is kept") {
    const std::string action = GENERATE("echo mine > t; mv t run.csv", "echo mine > run.csv");
    const auto run = disturbed_run(GENERATE(4, 12), "echo older > run.csv.displaced-1; " + action);
    CHECK(evaluations_in(run) == 12);
    CHECK(run.folder.read("d/run.csv.displaced-1") == "older\n");
    CHECK(run.folder.read("d/run.csv.displaced-2") == "mine\n");
}

TEST_CASE("an edit that keeps a journal's length loses no result") {
    CHECK(evaluations_in(disturbed_run(4, "printf X | dd of=run.csv bs=1 seek=400 conv=notrunc")) == 12);
}

TEST_CASE("a journal is restored and locked while a job is still running") {
    const auto run =
        disturbed_run(4, "rm run.csv; timeout 60 sh -c 'until [ -e run.csv ]; do sleep 0.05; done'; "
                         "starling optimize --param a=1:9 --journal run.csv --name m -- echo {a} 2> ../second || :");
    CHECK(has(run.folder.read("second"), "another run is using this journal"));
    CHECK(evaluations_in(run) == 12);
}

TEST_CASE("a journal gives way to a file that another run has locked") {
    const auto run = disturbed_run(4,
                                   "echo theirs > t; exec 9< t; flock 9; mv t run.csv; "
                                   "timeout 60 sh -c 'until [ -e run.csv.recovered-1 ]; do sleep 0.05; done'",
                                   "run.csv.recovered-1");
    CHECK(evaluations_in(run) == 12);
    CHECK(run.folder.read("d/run.csv") == "theirs\n");
}

TEST_CASE("a long journal of two sittings is restored whole") {
    const support::shell run(
        "O() { starling optimize --param a=1:9 --journal run.csv --name m \"$@\" > result; }\n"
        "O --max-evaluations 300 -- sh -c '[ $(({job} % 2)) = 0 ] && echo {a} || "
        "{ printf \"%0500d\\n\" $(seq 20); false; }'; wc -c < run.csv > size\n"
        "O --max-evaluations 304 -- sh -c ': > run.csv; echo {a}'; starling report --json run.csv");
    CHECK(std::stoi(run.folder.read("size")) > 1'000'000);
    CHECK(evaluations_in(run) == 304);
}

TEST_CASE("a journal works on a file system without locks") {
    support::without_locks(static_cast<unsigned>(GENERATE(ENOLCK, EOPNOTSUPP, ENOSYS)), [] {
        const auto run = disturbed_run(4, "cp run.csv t; mv t run.csv");
        CHECK(evaluations_in(run) == 12);
        CHECK(has(run.err, "d/run.csv: its file system gives no locks"));
    });
}
