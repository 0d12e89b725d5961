#include <tests/support/shell.hpp>

#include <nlohmann/json.hpp>

#include <cmath>
#include <string>

namespace {

/// Optimises an awk program that has the parameters a and b, and `k` for anything else.
support::shell with_awk(const std::string& flags, const std::string& program, const std::string& k = "0") {
    return support::shell("starling optimize --quiet --json " + flags + " -- awk -v a={a} -v b={b} -v k=" + k +
                              " -f model",
                          {{"model", "BEGIN { OFMT = \"%.17g\"; " + program + " }"}});
}

} // namespace

TEST_CASE("a program gets choices by name, steps and conditions") {
    const auto run = with_awk("--param k=rbf,poly,linear --param a=0:1:step=0.1 --param b=1,5,9 --when b:k=poly "
                              "--max-evaluations 80 --extra size --start k=rbf,a=0.5",
                              R"(print (k == "poly" ? (b - 5)^2 : 2) + (a - 0.3)^2; print "size:", 10 * b)", "{k}");
    const auto result = nlohmann::json::parse(run.out);
    CHECK(result["parameters"] == nlohmann::json{{"k", "poly"}, {"a", 0.3}, {"b", 5}});
    CHECK(result["reason"] == "exhausted");
    CHECK(result["extras"]["size"] == 50);
}

TEST_CASE("a program's residuals give a fit, though they have six digits") {
    const auto run =
        with_awk("--param a=-9:9 --param b=-9:9 --residuals 4 --max-evaluations 100",
                 R"(print "fitting"; split("1 3 2 5", y); for (i = 1; i <= 4; i++) printf "%.6g\n", a + b * i - y[i])");
    const auto result = nlohmann::json::parse(run.out);
    CHECK(std::abs(result["parameters"]["b"].get<double>() - 1.1) < 1e-2);
    // The sum is 2.7 over 2 degrees of freedom, and the squares about the mean of i add up to 5.
    CHECK(std::abs(result["fit"]["standard_errors"][1].get<double>() / std::sqrt(2.7 / 2 / 5) - 1) < 0.01);
    CHECK(with_awk("--param a=0:1 --param b=0:1 --residuals 2 --max-evaluations 5", "print 1; print 2; print 3")
              .refused(1, "ends with more than 2 numbers"));
}

TEST_CASE("a journal's report has the fit's errors and the bounds, and overwrites no other journal") {
    const support::shell run(
        "starling optimize --quiet --param a=2:9 --param b=-9:9 --residuals 3 --max-evaluations 80 --journal j.csv -- "
        "awk 'BEGIN { OFMT = \"%.17g\"; print {a} - 1; print {b} - 1; print {b} + 1 }' > first; "
        "starling report j.csv; cp j.csv k.csv; starling report j.csv --table k.csv");
    // The sum is 3 over 1 degree of freedom.
    for (const char* const text : {"2 +- 1.73\n", " +- 1.22\n", "at a bound", "converged"})
        CHECK(support::has(run.out, text));
    CHECK(support::has(run.err, "k.csv is the journal of a run"));
    CHECK(run.folder.read("k.csv") == run.folder.read("j.csv"));
}

TEST_CASE("a journal's report lists the front that the run printed") {
    const support::shell run("starling optimize --quiet --param n=1:4:int --objectives 2 --journal j.csv -- "
                             "awk 'BEGIN { print {n}, ({n} - 3)^2 }' | head -5 > first; starling report j.csv");
    CHECK(std::ranges::count(run.folder.read("first"), '\n') == 5);
    CHECK(run.out.starts_with(run.folder.read("first")));
}

TEST_CASE("a template in another tool's notation or encoding is refused") {
    const auto with = [](const std::string& deck) {
        return support::shell("starling optimize --param a=0:1 --template deck -- cat deck", {{"deck", deck}});
    };
    CHECK(with("a = {{a}}").refused(2, "write {a}"));
    CHECK(with(std::string("\xFF\xFE{\0a\0}\0", 8)).refused(2, "UTF-16"));
}

TEST_CASE("a program is optimised under an equality and cheap constraints") {
    const auto run =
        with_awk("--param a=-2:2 --param b=-2:2 --equalities 1 --subject-to '0 <= b < a / 2' --max-evaluations 120",
                 "if (b < 0 || b >= a / 2) exit 1; print -a - b, a^2 + b^2 - 1");
    const auto result = nlohmann::json::parse(run.out);
    CHECK(result["failures"] == 0);
    CHECK(std::abs(result["value"].get<double>() + 3 / std::sqrt(5)) < 1e-5);
    CHECK(std::abs(result["equalities"][0].get<double>()) <= 1e-6);
}

TEST_CASE("the program refuses faulty choices, conditions and requirements") {
    const auto refused = [](const std::string& flags, const std::string& cause) {
        return with_awk("--param a=0:1 --param b=0:1 " + flags, "system(\"kill -9 $PPID\")", "{k}").refused(2, cause);
    };
    CHECK(refused("--param k=x,,y", "[k] has an empty option"));
    CHECK(refused("--param k=x,y --when a:c=x", "'c'"));
    CHECK(refused("--param k=x,y --subject-to 'a + b > 2.5'", "meets the cheap constraint 'a + b > 2.5'"));
    CHECK(refused("--param k=x,y --subject-to 'a < c'", "no parameter is named 'c'"));
    CHECK(refused("--param k=x,y --subject-to 'a == b'", "in the place of <"));
    CHECK(refused("--param k=x,y --subject-to 'k < 1'", "are names"));
    CHECK(refused("--param k=x,y --objectives 2 --target 1", "no --target"));
}

TEST_CASE("a front is printed, reported and taken up again") {
    const support::shell run(R"(O() { starling optimize --quiet --json --objectives 2 --max-evaluations 40 "$@" \
                                      -- awk -v a={a} -v b={b} 'BEGIN { print a, 1 - a + b^2 }'; }
                                O --param a=0:1 --param b=0 --journal run.csv > first
                                starling report run.csv --html run.html --table table.csv > /dev/null
                                O --param b=-1:1 --param a=0:0.5 --from table.csv)");
    const auto first = nlohmann::json::parse(run.folder.read("first"));
    const auto second = nlohmann::json::parse(run.out);
    CHECK(has(run.folder.read("run.html"), "Its " + std::to_string(first["front"].size()) + " points"));
    CHECK(second["taken_up"].get<int>() + second["left_out"].get<int>() == 40);
    CHECK(second["left_out"] > 5);
    CHECK(has(run.err, "lie outside the space"));
    CHECK(second["front"].back()["parameters"]["a"] <= 0.5);
}
