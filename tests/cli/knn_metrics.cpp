#include <tests/support/shell.hpp>

#include <string>

namespace {

// The first two places lie 2 degrees apart, across the date line.
const support::files metric_tables{{"p.csv", "Lat,Lon,height\n0,179,5\n0,-179,6\n0,170,7\n"},
                                   {"q.csv", "dec,ra\n0,180\n"},
                                   {"bare.csv", "0,179\n0,170\n"},
                                   {"v.csv", "a,b,kind\n2,0,x\n0,0,x\n5,0,x\n0,1,y\n"}};

support::shell run_with_metric(const std::string& flags) {
    return support::shell("starling knn " + flags, metric_tables);
}

} // namespace

TEST_CASE("starling knn measures along great circles, in degrees or on a sphere that a saved tree keeps") {
    const std::string places = "p.csv --columns lon,lat ";
    CHECK(run_with_metric(places + "--metric great_circle --radius 2.01 --count").out == "count\n1\n1\n0\n");
    CHECK(run_with_metric(places + "--sphere-radius 6371 --radius 222 --count").out == "count\n0\n0\n0\n");
    CHECK(run_with_metric(places + "--sphere-radius 6371 --radius 223 --count").out == "count\n1\n1\n0\n");
    const std::string saved =
        places + "--sphere-radius 6371 --save-tree t.tree && starling knn t.tree --queries q.csv ";
    CHECK(run_with_metric(saved + "--columns ra,dec --radius 112 --count").out == "count\n2\n");
    CHECK(run_with_metric(saved + "--columns ra,dec --radius 112 --count --metric great_circle").out == "count\n3\n");
    CHECK(run_with_metric(saved + "--columns dec,ra -k 1").refused(2, "takes the longitude first"));
    CHECK(run_with_metric(saved + "--columns ra,dec -k 1 --metric euclidean").refused(1, "holds the unit vectors"));
}

TEST_CASE("starling knn refuses what great_circle would answer wrongly") {
    const auto refused = [](const std::string& flags, const std::string& message) {
        return run_with_metric(flags + " -k 1 --metric great_circle").refused(2, message);
    };
    CHECK(refused("q.csv", "column 'dec' comes before column 'ra'"));
    CHECK(refused("p.csv --columns 0,1", "column 'Lat' comes before column 'Lon'"));
    CHECK(refused("p.csv --columns lon,lat --queries q.csv", "q.csv: great_circle takes the longitude first"));
    CHECK(refused("bare.csv", "the columns may be swapped"));
    CHECK(refused("p.csv", "but there are 3; name the longitude"));
    CHECK(refused("p.csv --columns lon,lat --standardize", "leave out --standardize"));
    CHECK(refused("p.csv --sphere-radius 0", "--sphere-radius = 0 is out of range"));
    CHECK(
        run_with_metric("p.csv -k 1 --metric cosine --sphere-radius 1").refused(2, "goes only with the great_circle"));
}

TEST_CASE("starling knn takes a row of zeros for one without data under the cosine") {
    const auto run = run_with_metric("v.csv --columns a,b --metric cosine --radius 0.5 --save-tree t.tree");
    CHECK(run.out == "query,index,distance\n0,2,0\n2,0,0\n");
    CHECK(has(run.err, "1 of 4 rows has no data (all zeros give no direction)"));
    CHECK(has(run_with_metric("v.csv --metric cosine -k 1 --classify kind").err, "not scored: 1 without data"));
}

TEST_CASE("starling knn measures by any p-norm, also in a box") {
    const support::files corners{{"c.csv", "0,0\n9,8\n"}};
    const auto counted = [&](const std::string& flags) {
        return support::shell("starling knn c.csv --count " + flags, corners);
    };
    CHECK(counted("--minkowski 3 --radius 10.74").out == "count\n0\n0\n"); // 1241^(1/3) = 10.746
    CHECK(counted("--minkowski 3 --radius 10.75").out == "count\n1\n1\n");
    CHECK(counted("--minkowski 1 --periodic 10 --radius 2.9").out == "count\n0\n0\n");
    CHECK(counted("--minkowski 1 --periodic 10 --radius 3").out == "count\n1\n1\n");
    CHECK(counted("--minkowski 0.5 --radius 3").refused(2, "--minkowski = 0.5"));
}
