#include <tests/support/optimization.hpp>
#include <tests/support/shell.hpp>

#include <nlohmann/json.hpp>

#include <chrono>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>
#include <thread>

namespace {

/// In its script, S is `starling optimize`.
struct shell : support::shell {
    explicit shell(const std::string& script) : support::shell("S() { exec starling optimize \"$@\"; }\n" + script) {}

    [[nodiscard]] nlohmann::json json() const { return nlohmann::json::parse(out); }

    /// How many processes the file "pids" lists, and whether all come to an end. A signal takes a moment to arrive.
    [[nodiscard]] bool ended_all(int expected) const {
        const auto running = [](const std::string& pid) {
            std::string state;
            std::ifstream("/proc/" + pid + "/stat") >> state >> state >> state;
            return !state.empty() && state != "Z";
        };
        std::istringstream pids(folder.read("pids"));
        const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
        for (std::string pid; pids >> pid; --expected) {
            while (running(pid) && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
            if (running(pid)) return false;
        }
        return expected == 0;
    }
};

} // namespace

TEST_CASE("optimize solves a built-in function, with only JSON on standard output") {
    const shell run("S --function griewank --dim 10 --max-evaluations 50000 --seed 1 --json");
    CHECK(run.status == 0);
    CHECK(run.json()["evaluations"] == 50'000);
    CHECK(run.json()["x"].size() == 10);
    CHECK(run.json()["value"] < 0.1);
    CHECK(has(run.err, "50000/50000 evaluations"));
}

TEST_CASE("optimize offers every updater") {
    const std::string name = GENERATE("portfolio", "cma-es", "shade", "l-shade", "differential-evolution",
                                      "particle-swarm", "genetic-search");
    const shell run("S --function sphere --dim 2 --rotate --target 0.01 --threads 1 --quiet --updater " + name);
    CHECK(has(run.out, "stopped by   target"));
    CHECK(run.err.empty());
}

TEST_CASE("optimize searches parameters without bounds from a start") {
    const shell run(
        R"(S --param x=-inf:inf --param y=0:inf --start=-1.2,1 --max-evaluations 600 --target 1e-8 --json -- \
        awk -v x={x} -v y={y} 'BEGIN { print (1 - x)^2 + 100 * (y - x * x)^2 }')");
    CHECK(run.json()["value"] <= 1e-8);
}

TEST_CASE("optimize tunes a program") {
    const shell run(
        R"(S --param mass=0.1:10:log --param n=1:8:int --param g=100000 --threads 2 --target 1e-9 --json -- \
        awk -v m={mass} -v n={n} -v g={g} 'BEGIN { print "starting"; if (n g !~ /^[1-8]100000$/) exit 1;
        print (m - 2)^2 + (n - 3)^2; print "" }')");
    CHECK(run.status == 0);
    CHECK(run.json()["failures"] == 0);
    CHECK(run.json()["parameters"]["n"].dump() == "3");
    CHECK(std::abs(run.json()["parameters"]["mass"].get<double>() - 2) < 1e-4);
}

TEST_CASE("optimize maximises under constraints, from a start") {
    const shell run(
        R"(S --param a=0:9 --param b=1 --start a=4 --maximize --constraints 1 --max-evaluations 150 --threads 1 \
        --json -- sh -c 'echo $1 >> seen; awk -v a=$1 "BEGIN { print a, a - 5 }"' - {a})");
    CHECK(run.folder.read("seen").starts_with("4\n"));
    CHECK((run.json()["value"] > 4.99 && run.json()["value"] <= 5.00001));
    CHECK(shell("S --param a=0:1 --constraints 1 --max-evaluations 5 -- echo {a} 1").status == 1);
}

TEST_CASE("arguments reach the program as they are") {
    const shell run(
        R"(S --param a=2 --max-evaluations 1 -- sh -c 'printf "%s\n" "$@" > seen; echo 1' - \
        '$(touch no); x' '{a}{a} {{a}} {b} {' '' --json -- '*')");
    CHECK(run.folder.read("seen") == "$(touch no); x\n22 {2} {b} {\n\n--json\n--\n*\n");
    CHECK(has(run.err, "{b} names no parameter"));
}

TEST_CASE("the value is read from the last line, or the line is quoted") {
    const auto printing = [](const std::string& text) {
        return "S --param a=1 --max-evaluations 1 --json -- printf '" + text + "'";
    };
    for (const char* text : {"1.5", R"( +1.5 \r\n\r\n)", "step 9\\n1.5e0\\n", "0.15D+01\\n", "50%%\\r1.5"}) {
        CHECK(shell(printing(text)).json()["value"] == 1.5);
    }
    for (const char* text : {"1,5", "loss: 1.5", "1.5 2", "1.5s"}) {
        CHECK(has(shell(printing(text)).err, std::string("is not one number\n  the line is '") + text + "'"));
    }
    CHECK(shell(printing("1e-400")).json()["value"] == 0);
    CHECK(has(shell(printing("")).err, "printed nothing"));
    CHECK(has(shell(printing("nan")).err, "NaN"));
    CHECK(shell("S --param a=1 --max-evaluations 1 --json -- sh -c 'seq 500000 >&2; seq 500000'").json()["value"] ==
          500'000);
}

TEST_CASE("a program's failures are shown, and end the run only if all fail") {
    const shell some(
        R"(S --param n=1:4:int --max-evaluations 40 --start 1 --json -- \
        sh -c '[ {n} -gt 1 ] || { echo 0; echo oh dear >&2; kill -KILL $$; }; echo {n}')");
    CHECK(some.status == 0);
    CHECK(some.json()["value"] == 2);
    CHECK(has(some.err, "signal 9"));
    CHECK(has(some.err, "| oh dear"));

    const shell all("S --param a=0:1 -- sh -c 'echo {a}; echo no input file >&2; exit 7'");
    CHECK(all.status == 1);
    CHECK(all.out.empty());
    CHECK(has(all.err, "evaluations failed; the first: the program exited with status 7"));
    CHECK(has(all.err, "| no input file"));

    CHECK(has(shell("S --param a=1 --max-evaluations 1 -- sh -c 'echo bad config; exit 2'").err, "| bad config"));
    CHECK(has(shell("S --param a=0:1 -- ./absent {a}").err, "cannot start ./absent: no such file"));
    CHECK(has(shell("S --param a=0:1 -- ./script {a}").err, "not executable"));
    CHECK(has(shell("S --param a=0:1 -- starling-absent {a}").err, "not on the PATH"));
}

TEST_CASE("a timeout ends the program's whole process group") {
    const shell run(
        R"(S --param a=1 --max-evaluations 2 --threads 2 --timeout 2 -- \
        sh -c 'trap "" TERM; sleep 300 & echo $$ $! >> pids; wait')");
    CHECK(run.status == 1);
    CHECK(has(run.err, "timed out after 2 s"));
    CHECK(run.ended_all(4));
}

TEST_CASE("what a program leaves behind is ended, and not waited for") {
    const shell run("S --param a=1 --max-evaluations 1 --json -- sh -c 'sleep 300 & echo $! > pids; echo 4'");
    CHECK(run.json()["value"] == 4);
    CHECK(run.ended_all(1));
}

TEST_CASE("a signal ends the programs, and the best so far is printed") {
    const std::string signal = GENERATE("INT", "TERM");
    const shell run(
        R"(S --param a=1 --threads 1 --json -- \
        sh -c '[ {job} = 0 ] && echo 4 && exit; sleep 300 & echo $$ $! > pids; kill -)" +
        signal + " $PPID; wait' & wait $!");
    CHECK(run.status == (signal == "INT" ? 130 : 143));
    CHECK(run.json()["reason"] == "requested");
    CHECK(run.json()["failures"] == 0);
    CHECK(run.ended_all(2));
}

TEST_CASE("programs do not outlive a kill -9 of starling or of its process group") {
    const std::string victim = GENERATE("$PPID", "-$PPID");
    const shell run(R"(: > pids; setsid -w starling optimize --param a=0:1 --threads 3 -- \
        sh -c 'trap "" TERM HUP IO; sleep 300 & echo $$ $! >> pids; [ $(wc -l < pids) -lt 3 ] || kill -9 )" +
                    victim + "; wait' {a}");
    CHECK(run.ended_all(6));
}

TEST_CASE("wrong usage exits with 2 and names the cause") {
    const auto refused = [](const std::string& arguments, const std::string& cause) {
        const shell run("S " + arguments);
        return run.status == 2 && run.out.empty() && has(run.err, cause);
    };
    CHECK(refused("", "nothing to optimise"));
    CHECK(refused("--function cube", "'cube' is not one of sphere"));
    CHECK(refused("--function sphere --updater best", "--updater = best is unknown; use one of portfolio,"));
    CHECK(refused("--function sphere --dim 0", "dimension = 0"));
    CHECK(refused("--function sphere --seed -1", "'-1'"));
    CHECK(refused("--function sphere --max-evaluations 1.5", "'1.5'"));
    CHECK(refused("--function sphere --timeout nan", "timeout = nan"));
    CHECK(refused("--function sphere --bogus", "--bogus"));
    CHECK(refused("--function sphere -- true", "not both"));
    CHECK(refused("-- true", "no parameters"));
    CHECK(refused("--param a=5:1 -- echo {a}", "lower[a] = 5 is above upper[a] = 1"));
    CHECK(refused("--param a=0:inf -- echo {a}", "inf"));
    CHECK(refused("--param a=0:1:log -- echo {a}", "no logarithm"));
    CHECK(refused("--param a=0:1:exp -- echo {a}", "'exp'"));
    CHECK(refused("--param a=0,5:1 -- echo {a}", "'0,5'"));
    CHECK(refused("--param a -- echo {a}", "NAME=LOW:HIGH"));
    CHECK(refused("--param a=0:1 -- echo {A}", "never gets the parameter a"));
    CHECK(refused("--param a=0:1 -- sh -c 'echo ${a}'", "${a} would become"));
    CHECK(refused("--param a=0:1 --start a=2 -- echo {a}", "2 is outside its bounds"));
    CHECK(refused("--param a=0:1 --start b=2 -- echo {a}", "'b'"));
}
