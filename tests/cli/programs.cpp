#include <tests/support/shell.hpp>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

namespace {

/// In its script, S is `starling optimize --json --quiet`, and the files that start with #! are executable.
struct program_shell : support::shell {
    explicit program_shell(const std::string& script, const support::files& given = {})
        : support::shell("S() { starling optimize --json --quiet \"$@\"; }\n"
                         "for f in *; do [ \"$(head -c 2 \"$f\")\" != '#!' ] || chmod +x \"$f\"; done\n" +
                             script,
                         given) {}

    [[nodiscard]] nlohmann::json json() const { return nlohmann::json::parse(out); }
    [[nodiscard]] double value() const { return json()["value"].get<double>(); }

    [[nodiscard]] std::vector<std::string> job_folders() const {
        std::vector<std::string> names;
        for (const auto& entry : std::filesystem::directory_iterator(folder.path)) {
            if (const std::string name = entry.path().filename(); name.starts_with("starling-job-"))
                names.push_back(name);
        }
        return names;
    }
};

/// Fails if another copy is running in its folder. The minimum is 0 at 1.
constexpr const char* fixed_names_model = "#!/bin/sh\nmkdir busy || exit 9\necho $1 > input.txt; sleep 0.01\n"
                                          "awk '{ printf \"%.17g\\n\", ($1 - 1)^2 }' input.txt; rmdir busy";

program_shell reading_key(const std::string& text, const std::string& flags = "--value-key loss") {
    return program_shell("S --param a=1 --max-evaluations 1 " + flags + " -- cat text", {{"text", text}});
}

} // namespace

TEST_CASE("a program runs one copy at a time, also under a validator") {
    const std::string flags = GENERATE("", "--validator full-quorum", "--validator optimistic --timeout 100");
    const program_shell run("OMP_NUM_THREADS=4 S --param x=-5:5 --max-evaluations 60 --seed 3 " + flags +
                                " -- ./model {x}",
                            {{"model", fixed_names_model}});
    CHECK(run.json()["failures"] == 0);
    CHECK(run.value() == std::pow(run.json()["x"][0].get<double>() - 1, 2));
    CHECK(run.value() < 1e-6);
}

TEST_CASE("a program that takes turns under a validator still times out") {
    CHECK(has(program_shell("S --param a=1 --max-evaluations 2 --validator optimistic --timeout 0.2 -- sleep 300").err,
              "timed out after 0.2 s"));
}

TEST_CASE("with 0 threads, a copy runs for each core") {
    const program_shell run("OMP_NUM_THREADS=3 S --param x=0:1 --threads 0 --max-evaluations 4 --timeout 60 -- sh -c "
                            "'touch at{worker}; until [ -e at0 -a -e at1 -a -e at2 ]; do sleep 0.01; done; echo {x}'");
    CHECK(run.json()["failures"] == 0);
}

TEST_CASE("the manual's pipe does not hide a crash") {
    const program_shell run(
        "S --param x=-5:5 --start 4 --max-evaluations 80 -- bash -o pipefail -c './model {x} | tail -1'",
        {{"model", "#!/bin/sh\necho 0.5\nawk \"BEGIN { if ($1 > 3) exit 1; print 10 + ($1 - 1)^2 }\" "
                   "|| kill -KILL $$"}});
    CHECK(run.json()["failures"] > 0);
    CHECK(run.value() == 10);
}

TEST_CASE("with templates, each job has a folder with the files that its command names") {
    const program_shell run(
        "mkdir starling-job-0 lib; echo 'offset=2' > lib/settings; "
        "S --param m=0:5 --template deck.in --threads 4 --max-evaluations 60 -- ./solver mesh.dat --log=log.txt lib",
        {{"deck.in", "{m}\n"},
         {"mesh.dat", "3\n"},
         {"log.txt", "mine"},
         {"result.txt", "-1"},
         {"helper.awk", R"({ printf "%.17g\n", ($1 - $2)^2 + offset })"},
         {"solver",
          "#!/bin/sh\nset -e; cd \"$(dirname \"$0\")\"; mkdir busy; [ ! -e result.txt ]; . $3/settings\n"
          "paste deck.in $1 > log.txt; echo 0 > $1; sleep 0.01; awk -v offset=$offset -f helper.awk log.txt"}});
    CHECK(run.json()["failures"] == 0);
    CHECK(run.value() == std::pow(run.json()["x"][0].get<double>() - 3, 2) + 2);
    CHECK(run.value() < 2.0001);
    CHECK(run.folder.read("deck.in") == "{m}\n");
    CHECK(run.folder.read("mesh.dat") == "3\n");
    CHECK(run.folder.read("log.txt") == "mine");
    CHECK(run.job_folders() == std::vector<std::string>{"starling-job-0"});
}

TEST_CASE("relative and other paths work from a job's folder") {
    const auto value = [](const std::string& arguments) {
        return program_shell("mkdir -p 'a b/in' 'a b/bin' 'a b/results'; cd 'a b'; cp ../deck ../seven in; cp ../seven "
                             "'my data'; "
                             "cp /bin/cat bin; S --param m=4 --max-evaluations 1 " +
                                 arguments,
                             {{"deck", "{m}"}, {"seven", "7"}})
            .value();
    };
    CHECK(value("--template in/deck -- bin/cat in/deck") == 4);
    CHECK(value("--template in -- cat in/deck") == 4);
    CHECK(value("--template ../deck -- cat deck") == 4);
    CHECK(value("--template ../deck -- sh -c 'cat < ../deck'") == 4);
    CHECK(value("--template \"$PWD/in/deck\" -- cat \"$PWD/in/deck\"") == 4);
    CHECK(value("--template in/deck -- cat ../seven") == 7);
    CHECK(value("--template in/deck -- sh -c 'bin/cat \"my data\" > results/r && cat results/r'") == 7);
    CHECK(value("--template in/deck -- awk 'BEGIN { print (ENVIRON[\"PWD\"] ~ /starling-job-0-/) }'") == 1);
}

TEST_CASE("a template keeps its mode and all its other bytes") {
    const std::string binary("{m}\0{m}", 7);
    const program_shell run(
        "export HOME=$PWD; S --param m=2.5 --param n=7 --max-evaluations 1 --template run --template deck "
        "--template blob -- ./run",
        {{"run", "#!/bin/sh\ncp deck $HOME/filled; cp blob $HOME/copied; echo {m}"},
         {"blob", binary},
         {"deck", "\xEF\xBB\xBFm={m:8.3f}\r\n{n:3d}{n:03d}{m:+.2E}\t\xE9 { {m} } ${m} {k} {m: 1} {\r\n"}});
    CHECK(run.value() == 2.5);
    CHECK(run.folder.read("filled") == "\xEF\xBB\xBFm=   2.500\r\n  7007+2.50E+00\t\xE9 { 2.5 } ${m} {k} {m: 1} {\r\n");
    CHECK(run.folder.read("copied") == binary);
    CHECK(has(run.err, "${m} has a $ before it"));
}

TEST_CASE("an executable template runs on many threads") {
    const program_shell run("S --param m=0:1 --threads 8 --max-evaluations 400 --template run -- ./run",
                            {{"run", "#!/bin/sh\necho {m}"}});
    CHECK(run.json()["failures"] == 0);
}

TEST_CASE("the folders of ten failed jobs are kept and named, and none of a job that is called off") {
    const support::files deck{{"deck", "m is {m}"}};
    const program_shell failed("S --param m=0:1 --start 0.25 --max-evaluations 25 --template deck -- false", deck);
    const std::vector<std::string> kept = failed.job_folders();
    REQUIRE(kept.size() == 10);
    CHECK(has(failed.err, std::ranges::min(kept)));
    CHECK(failed.folder.read(std::ranges::min(kept) + "/deck") == "m is 0.25");

    const program_shell late("S --param m=1 --max-evaluations 1 --timeout 1 --template deck -- sleep 300", deck);
    CHECK(!late.job_folders().empty());

    const program_shell stopped("S --param m=1 --template deck -- sh -c 'kill -TERM $PPID; sleep 300'", deck);
    CHECK(stopped.status == 143);
    CHECK(stopped.job_folders().empty());
}

TEST_CASE("the journal and the result have the point that a number format gives the program") {
    const program_shell run(
        R"(S --param x=-0.0004:4.9996 --param y=1e-3:1e3:log --start 1.23456,0.0123456 --max-evaluations 150 \
        --journal run.csv -- awk 'BEGIN { x = {x:.3f}; y = {y:.2e}
        if (x != {x:9.5f} || x != {x} || y != {y:.5g}) exit 1
        printf "%.15g,%.15g\n", x, y >> "seen"; print (x - 1.23456)^2 + log(y / 31.4159)^2 }'
        awk -F, '/^tell/ { printf "%.15g,%.15g\n", $(NF - 2), $(NF - 1) }' run.csv > told)");
    CHECK(run.json()["failures"] == 0);
    CHECK(run.json()["x"] == nlohmann::json{1.235, 31.4});
    CHECK(run.folder.read("seen").starts_with("1.235,0.0123\n"));
    CHECK(run.folder.read("seen") == run.folder.read("told"));
    CHECK(has(run.folder.read("run.csv"), "box x=-4e-04:4.9996:.3f y=0.001:1000:log:.3g"));
}

TEST_CASE("formats, templates and value files that cannot work are refused") {
    const auto refused = [](const std::string& arguments, const std::string& cause, int status = 2) {
        return program_shell("S " + arguments, {{"deck", "{x}"}}).refused(status, cause);
    };
    CHECK(refused("--param x=-500:500 -- echo {x:.2f} {x:.3g}", "would give the program different values"));
    CHECK(refused("--param x=0:1:.3f -- echo {x:.2f}", "{x:.2f} has too few digits"));
    CHECK(refused("--param x=9.80665 -- echo {x:.2f}", "too few digits"));
    CHECK(refused("--param x=1:5000:int -- echo {x:.2e}", "too few digits"));
    CHECK(refused("--param x=1e-5:1e-4 -- echo {x:.3f}", "no value with 3 decimals"));
    CHECK(refused("--param x=-10:10 -- echo {x:6.3f}", "too narrow for -10.000"));
    CHECK(refused("--param x=0:1 -- echo {x:F6.3}", "which do have {x:F6.3}"));
    CHECK(refused("--param x=0:1 -- echo {x:.99f}", "too long"));
    CHECK(refused("--param y=0:1 --template deck -- true", "never gets the parameter y"));
    CHECK(refused("--param x=0:1 --template absent -- true", "absent: No such file", 1));
    CHECK(refused("--param x=0:1 --template . -- true", "name its files"));
    CHECK(refused("--param x=0:1 --template deck --value-file deck -- true", "is a template too"));
    CHECK(refused("--param x=0:1 --value-file v --threads 2 -- echo {x}", "would share it"));
    CHECK(refused("--param x=0:1 --value-file v --journal ./v -- echo {x}", "is the journal too"));
}

TEST_CASE("a value file is never an earlier one, and the user's is left as it was") {
    const std::string flags = GENERATE("", "--template deck --threads 3");
    const program_shell run(
        "S --param n=1:6:int --start 5 --start 1 --max-evaluations 12 --value-file v.txt " + flags +
            " -- ./model {n} v.txt; ls -A | grep v.txt > left",
        {{"deck", ""}, {"v.txt", "-7\n"}, {"model", "#!/bin/sh\necho -9; [ $1 = 1 ] || echo $1 >> $2; [ $1 != 2 ]"}});
    CHECK(run.value() == 3);
    CHECK(has(run.err, "wrote no value file"));
    CHECK(run.folder.read("v.txt") == "-7\n");
    CHECK(run.folder.read("left") == "v.txt\n");
}

TEST_CASE("a shell line in a job's folder does not read the user's earlier result") {
    const program_shell run("S --param a=1 --max-evaluations 1 --template deck -- sh -c 'false; tail -1 v.txt'",
                            {{"deck", ""}, {"v.txt", "-7\n"}});
    CHECK(run.refused(1, "exited with status 1"));
}

TEST_CASE("value files are kept apart by the job's number, and from other runs") {
    CHECK(program_shell("S --param n=2:9:int --threads 3 --max-evaluations 40 --value-file v{job} --value-key f -- "
                        "sh -c 'echo f = {n} > v{job}'")
              .value() == 2);
    const program_shell nested("S --param a=1 --max-evaluations 1 --value-file v -- sh -c "
                               "'starling optimize --param a=1 --value-file v -- true 2> inner; echo 1 > v'");
    CHECK(has(nested.folder.read("inner"), "another run or worker takes its value from this file"));
}

TEST_CASE("the value is read after its key on the last line that has it") {
    for (const char* text :
         {"loss = 0.4", "loss=9\r\nloss: 4.0D-01\r\ndone\r\n", "\xEF\xBB\xBFloss\t=\t+.4",
          "loss = 0.4\nval_loss = 9\nval/loss = 9\nloss2 = 9\nthe loss fell\n", "epoch 3 val_loss=9 loss=0.4,acc=0.9",
          R"({"step": 3, "loss": 0.4})", "loss: 0.4 - val loss: 9", "Final loss = 0.4.", "loss=9\rloss=0.4 m"}) {
        CHECK(reading_key(text).value() == 0.4);
    }
    CHECK(reading_key("loss = 0.25-100").value() == 0.25e-100);
    CHECK(reading_key("a loss: 1, b loss: 2", "--value-key 'a loss:'").value() == 1);
    CHECK(reading_key("loss = 0.4\n" + std::string(1'000'000, '\n')).value() == 0.4);
    CHECK(reading_key(std::string(300'000, '.') + " loss = 0.4 " + std::string(300'000, '.')).value() == 0.4);
    CHECK(reading_key("loss = 0.4 -1 2.5, t = 3", "--value-key loss --constraints 2").json()["violation"] == 2.5);

    for (const char* text : {"loss = 0,4", "loss = 1\nloss = *****", "loss = 1 234", "loss = 4%", "loss =\n0.4"})
        CHECK(reading_key(text).refused(1, "is not followed by one number"));
    CHECK(reading_key("loss = 1\nloss = NaN").refused(1, "NaN"));
    CHECK(reading_key("val_loss = 1").refused(1, "no line with the value's key"));
    CHECK(reading_key("a loss: 1, b loss: 2").refused(1, "give the whole name"));
}

TEST_CASE("the first line of a failure has nothing of the command or the output") {
    const std::string arguments =
        GENERATE("-- sh -c 'echo secret; echo secret >&2; exit 1'", "-- echo secret", "-- ./secret",
                 "--value-key secret -- echo 1", "--value-key k -- echo k=secret", "--value-file secret -- true",
                 "--template secret -- false secret");
    const program_shell run("chmod +x secret; S --param a=1 --max-evaluations 1 " + arguments, {{"secret", "text"}});
    const std::size_t cause = run.err.find("failed: ");
    REQUIRE(cause != std::string::npos);
    CHECK(!has(run.err.substr(cause, run.err.find('\n', cause) - cause), "secret"));
    CHECK(has(run.err, "secret"));
}

TEST_CASE("a journal knows a model by the flags that say how it is run") {
    const program_shell run(
        "S --param x=0:1 --max-evaluations 2 --journal j --template deck --value-key f -- cat deck; "
        "S --param x=0:1 --journal j -- echo {x}",
        {{"deck", "f = {x}"}});
    CHECK(has(run.err, "its name is '--template deck --value-key f -- cat deck', and this run's is 'echo {x}'"));
}
