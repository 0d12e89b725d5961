#include <tests/support/npy.hpp>
#include <tests/support/shell.hpp>

#include <cmath>
#include <cstdint>
#include <limits>

namespace {

/// Rows 1 and 4 have no data, and row 3 has no class and no mass.
const support::files gapped{{"p.csv", "x,y,c,m\n0,0,1,10\n7,,1,99\n1,0,1,20\n3,0,,\ninf,0,2,99\n7,0,2,40\n"},
                            {"q.csv", "x,y,c,m\n0,0,1,13\nnan,0,1,0\n3,0,2,16\n50,0,2,0\n7,0,,\n"}};

support::shell run_gapped(const std::string& flags) {
    return support::shell("starling knn p.csv --columns x,y " + flags, gapped);
}

} // namespace

TEST_CASE("a row without data has no line among the neighbours, and keeps its place in arrays and counts") {
    const auto listed = run_gapped("-k 1");
    CHECK(listed.out == "query,index,distance\n0,2,1\n2,0,1\n3,2,2\n5,3,4\n");
    CHECK(has(listed.err, "p.csv: 2 of 6 rows have no data"));
    CHECK(run_gapped("--radius 2").out == "query,index,distance\n0,2,1\n2,0,1\n2,3,2\n3,2,2\n");
    CHECK(run_gapped("--radius 2 --count").out == "count\n1\n0\n2\n1\n0\n0\n");
    CHECK(run_gapped("--radius 1 --groups").out == "group\n0\n-1\n0\n1\n-1\n2\n");
    CHECK(run_gapped("-k 1 --queries q.csv").out == "query,index,distance\n0,0,0\n2,3,0\n3,5,43\n4,5,0\n");
    const auto arrays = run_gapped("-k 1 --indices i.csv --distances d.npy");
    CHECK(arrays.folder.read("i.csv") == "2\n-1\n0\n2\n-1\n3\n");
    constexpr double far = std::numeric_limits<double>::infinity();
    CHECK(support::npy_values<double>(arrays.folder.read("d.npy"), "<f8", "6, 1") ==
          std::vector<double>{1, far, 1, 2, far, 4});
    CHECK(run_gapped("-k 4").refused(2, "only 3 other points with data"));
}

TEST_CASE("a column without any data is refused by name") {
    const auto run = [](const std::string& table, const std::string& flags) {
        return support::shell("starling knn p.csv -k 1 " + flags, {{"p.csv", table}});
    };
    CHECK(run("x,y\n1,nan\n2,\n", "").refused(1, "column 'y' has data in none of the 2 rows"));
    CHECK(run("x,y\n1,nan\nnan,2\n", "").refused(1, "column 'x' has data in only 1 of the 2 rows"));
    CHECK(run("x,y\n1,nan\n2,\n", "--regress y").refused(1, "column 'y' has no data"));
}

TEST_CASE("standardising leaves out the rows without data") {
    const support::shell run("starling knn p.csv -k 1 --standardize", {{"p.csv", "x,y\n900,nan\n0,5\n20,5\n"}});
    CHECK(run.out == "query,index,distance\n1,2,2\n2,1,2\n");
}

TEST_CASE("a missing value is predicted from the nearest points that have one") {
    const auto own = run_gapped("-k 1 --regress m");
    CHECK(own.out == "m\n20\nNA\n10\n20\nNA\n20\n");
    CHECK(has(own.err, "error 14.1421\nnot scored: 2 without data, 1 without a known answer\n"));
    CHECK(run_gapped("--radius 2 --regress m").out == "m\n20\nNA\n10\n20\nNA\nNA\n");
    const auto asked = run_gapped("--queries q.csv -k 1 --radius 5 --regress m");
    CHECK(asked.out == "m\n10\nNA\n20\nNA\n40\n");
    CHECK(has(asked.err, "error 3.53553\nnot scored: 1 without data, 1 without a neighbour, 1 without a known answer"));
    CHECK(run_gapped("-k 1 --regress m --save-tree t").refused(2, "--save-tree would lose"));
}

TEST_CASE("a missing class is predicted from the nearest points that have one") {
    const auto own = run_gapped("-k 1 --classify c");
    CHECK(own.out == "c\n1\nNA\n1\n1\nNA\n1\n");
    CHECK(has(own.err, "accuracy 0.6667 (2 of 3)\nnot scored: 2 without data, 1 without a known answer\n"));
}

TEST_CASE("a query without a neighbour gets no class, and is not scored") {
    const support::shell run("starling knn p.csv --radius 2 --classify c --out c.npy",
                             {{"p.csv", "x,c\n0,4\n1,4\nnan,5\n9,5\n"}});
    CHECK(run.out == "accuracy 1.0000 (2 of 2)\nnot scored: 1 without data, 1 without a neighbour\n");
    const auto classes = support::npy_values<double>(run.folder.read("c.npy"), "<f8", "4,");
    CHECK((classes[0] == 4 && classes[1] == 4 && std::isnan(classes[2]) && std::isnan(classes[3])));
}

TEST_CASE("a saved tree keeps the numbers of rows without data") {
    const auto run = run_gapped("--save-tree t 2>/dev/null && starling knn t -k 1 --indices i.csv");
    CHECK(run.folder.read("i.csv") == "2\n-1\n0\n2\n-1\n3\n");
    CHECK(has(run.err, "t: 2 of 6 rows have no data"));
    const support::shell old("starling knn '" STARLING_FIXTURES "/version-1.tree' --queries q.csv -k 1",
                             {{"q.csv", "nan,0\n7,11\n"}});
    CHECK(old.out == "query,index,distance\n1,1,0\n");
}
