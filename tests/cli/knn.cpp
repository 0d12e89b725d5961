#include <tests/knn/oracle.hpp>
#include <tests/support/npy.hpp>
#include <tests/support/shell.hpp>

#include <cstdint>
#include <cstring>
#include <sstream>

namespace {

const support::files tables{{"p.csv", "x,y,kind,mass\n0,0,=cat,1\n3,4,dog,2\n3,6,dog,4\n9,0,=cat,8\n"},
                            {"q.csv", "kind,Y,X\ndog,5,3\ndog,0,1\n"},
                            {"bare.csv", "3,5\n1,0\n"}};

support::shell run_knn(const std::string& flags) {
    return support::shell("starling knn " + flags, tables);
}

std::string rows_of(const std::string& flags) {
    const std::string out = run_knn("p.csv --columns x,y " + flags).out;
    return out.substr(out.find('\n') + 1);
}

std::string bytes_in(const std::filesystem::path& path) {
    std::ifstream in(path);
    return {std::istreambuf_iterator<char>(in), {}};
}

/// Compares the program's five nearest others with the plain loop's, for every 97th point.
template <class Scalar>
void check_real_cloud(const std::filesystem::path& path, const oracle::table& points, const std::string& type) {
    const support::shell run("starling knn '" + path.string() + "' -k 5 --indices i.npy --distances d.npy");
    const std::string shape = std::to_string(points.rows()) + ", 5";
    const auto indices = support::npy_values<Eigen::Index>(run.folder.read("i.npy"), "<i8", shape);
    const auto distances = support::npy_values<Scalar>(run.folder.read("d.npy"), type, shape);
    for (Eigen::Index i = 0; i < points.rows(); i += 97) {
        oracle::ranking all = oracle::rank(knn::euclidean{}, points, points, i, 6);
        std::erase_if(all, [&](auto n) { return n.second == i; });
        REQUIRE_NOTHROW(oracle::expect(path, all, 5, indices.data() + 5 * i, distances.data() + 5 * i, 5));
    }
}

} // namespace

TEST_CASE("starling knn prints neighbours, matching the queries' columns by name or position") {
    CHECK(rows_of("--queries q.csv -k 2") == "0,1,1\n0,2,1\n1,0,1\n1,1,4.47213595499958\n");
    CHECK(rows_of("--queries bare.csv -k 1") == "0,1,1\n1,0,1\n");
    CHECK(rows_of("-k 1 --metric manhattan") == "0,1,7\n1,2,2\n2,1,2\n3,0,9\n");
    CHECK(rows_of("-k 1 --metric chebyshev") == "0,1,4\n1,2,2\n2,1,2\n3,1,6\n");
    CHECK(rows_of("-k 1 --periodic 10,inf") == "0,3,1\n1,2,2\n2,1,2\n3,0,1\n");
}

TEST_CASE("starling knn lists pairs, counts them and groups the points") {
    CHECK(run_knn("p.csv --columns x,y --radius 5 --pairs").out == "first,second,distance\n0,1,5\n1,2,2\n");
    CHECK(run_knn("p.csv --columns x,y --radius 5 --pairs --indices i.csv").folder.read("i.csv") == "0,1\n1,2\n");
    const auto arrays = run_knn("p.csv --columns x,y --radius 5 --pairs --indices i.npy --distances d.npy");
    CHECK(support::npy_values<Eigen::Index>(arrays.folder.read("i.npy"), "<i8", "2, 2") ==
          std::vector<Eigen::Index>{0, 1, 1, 2});
    CHECK(support::npy_values<double>(arrays.folder.read("d.npy"), "<f8", "2") == std::vector<double>{5, 2});
    CHECK(run_knn("p.csv --columns x,y --count-pairs 5,1,inf").out == "radius,pairs\n5,2\n1,0\ninf,6\n");
    CHECK(rows_of("--count-pairs 1 --queries q.csv") == "1,3\n");
    CHECK(run_knn("p.csv --columns x,y --radius 2 --groups").out == "group\n0\n1\n1\n2\n");
    CHECK(rows_of("--save-tree t.tree && starling knn t.tree --radius 5 --groups") == "0\n0\n0\n1\n");
    CHECK(run_knn("p.csv --count-pairs 1,-2").refused(2, "--count-pairs = -2"));
    CHECK(run_knn("p.csv --radius 1 --groups --queries q.csv").refused(2, "excludes"));
}

TEST_CASE("starling knn takes a radius for each query from a column") {
    const support::files files{{"p.csv", "x,R,y\n0,5,0\n3,2,4\n3,0,6\n"},
                               {"xy.csv", "x,y\n0,0\n3,4\n"},
                               {"none.csv", "x,y,r\n0,0,1\nnan,nan,nan\n"},
                               {"two.csv", "0,0\n3,4\n"},
                               {"three.csv", "0,0,5\n3,4,1\n"},
                               {"gap.csv", "x,y,r\n0,0,1\n1,1,\n"}};
    const auto run = [&](const std::string& flags) {
        return support::shell("starling knn --radius-column r " + flags, files);
    };
    CHECK(run("p.csv").out == "query,index,distance\n0,1,5\n1,2,2\n");
    CHECK(run("p.csv --queries p.csv --count").out == "count\n2\n2\n1\n");
    CHECK(run("xy.csv --queries p.csv --count").out == "count\n2\n1\n0\n");
    CHECK(run("none.csv --count").out == "count\n0\n0\n");
    const auto bare = [&](const std::string& flags) {
        return support::shell("starling knn --radius-column 2 --count " + flags, files);
    };
    CHECK(bare("two.csv --queries three.csv").out == "count\n2\n1\n");
    CHECK(bare("three.csv --queries three.csv").refused(2, "both the radius and a coordinate"));
    CHECK(bare("three.csv --queries three.csv --columns 0,1").out == "count\n2\n1\n");
    CHECK(run("gap.csv").refused(1, "row 1 has no radius in column 'r'"));
    CHECK(run("p.csv --queries xy.csv").refused(2, "xy.csv: there is no column 'r'"));
}

TEST_CASE("starling knn streams lists that would not fit in memory, and refuses those that would not fit on disk") {
    const std::string points = "seq 3000000 > p.csv && ";
    CHECK(support::shell(points + "starling knn p.csv --radius inf --quiet | head -3").out ==
          "query,index,distance\n0,1,1\n0,2,2\n");
    CHECK(support::shell(points + "starling knn p.csv --radius inf --out all.csv")
              .refused(2, "8999997000000 neighbours would take"));
}

TEST_CASE("starling knn searches within a radius") {
    CHECK(rows_of("--radius 5") == "0,1,5\n1,2,2\n1,0,5\n2,1,2\n");
    CHECK(rows_of("--radius 5 -k 1") == "0,1,5\n1,2,2\n2,1,2\n");
    CHECK(rows_of("--radius 5 --count") == "1\n2\n1\n0\n");
    CHECK(rows_of("--radius 1 --count --queries q.csv") == "2\n1\n");
    const auto run = run_knn("p.csv --columns x,y --radius 5 --indices i.csv --offsets o.npy");
    CHECK(run.folder.read("i.csv") == "1\n2\n0\n1\n");
    CHECK(support::npy_values<std::int64_t>(run.folder.read("o.npy"), "<i8", "5,") ==
          std::vector<std::int64_t>{0, 1, 3, 4, 4});
}

TEST_CASE("starling knn keeps the precision of its input") {
    const support::files clouds{{"f.npy", support::npy("<f4", "2,", support::bytes_of<float>({1, 3}))},
                                {"d.npy", support::npy("<f8", "2,", support::bytes_of<double>({1 + 0x1p-40, 3}))}};
    const support::shell run("starling knn f.npy -k 1 --distances a.npy --indices i.csv\n"
                             "starling knn f.npy -k 1 --queries d.npy --distances b.npy",
                             clouds);
    CHECK(run.out.empty());
    CHECK(run.folder.read("i.csv") == "1\n0\n");
    CHECK(support::npy_values<float>(run.folder.read("a.npy"), "<f4", "2, 1") == std::vector<float>{2, 2});
    CHECK(support::npy_values<double>(run.folder.read("b.npy"), "<f8", "2, 1") == std::vector<double>{0x1p-40, 0});
}

TEST_CASE("starling knn classifies and regresses, and scores where it can") {
    const auto classified = run_knn("p.csv --columns x,y -k 1 --classify kind --queries q.csv");
    CHECK(classified.out == "kind\ndog\n\"'=cat\"\n");
    CHECK(classified.err == "accuracy 0.5000 (1 of 2)\n");
    CHECK(run_knn("p.csv --columns x,y -k 1 --classify kind").err == "accuracy 0.5000 (2 of 4)\n");
    const auto regressed = run_knn("p.csv --columns x,y -k 2 --regress mass --queries bare.csv");
    CHECK(regressed.out == "mass\n3\n1.5\n");
    CHECK(!has(regressed.err, "error"));
    CHECK(run_knn("p.csv --columns x,y -k 2 --regress mass --queries q.csv --weights distance")
              .out.starts_with("mass\n3\n1.1827"));
    const auto numbered = run_knn("p.csv --columns x,y -k 1 --classify mass --queries q.csv --out m.npy");
    CHECK(support::npy_values<std::int64_t>(numbered.folder.read("m.npy"), "<i8", "2,") ==
          std::vector<std::int64_t>{2, 1});
}

TEST_CASE("starling knn prints a confusion matrix on request") {
    const support::shell run("starling knn p.csv --queries q.csv -k 1 --classify c --confusion --out o.csv",
                             {{"p.csv", "x,c\n0,=a\n9,b\n"}, {"q.csv", "x,c\n0,=a\n1,b\n8,b\n9,b\n9,new\nNA,b\n"}});
    CHECK(run.out.ends_with("true\\found,\"'=a\",b,new\n\"'=a\",1,0,0\nb,1,2,0\nnew,0,1,0\n"));
}

TEST_CASE("starling knn keeps the spelling of numbered classes") {
    const auto predict = [](const std::string& points) {
        return support::shell("starling knn p.csv --queries q.csv -k 1 --classify c",
                              {{"p.csv", points}, {"q.csv", "x,c\n0,7.0\n9,1.1\n"}});
    };
    CHECK(predict("x,c\n0,007\n9,2\n").out == "c\n007\n2\n");
    CHECK(predict("x,c\n0,007\n9,2\n").err == "accuracy 0.5000 (1 of 2)\n");
    CHECK(predict("x,c\n0,1.1\n9,1.10\n").out == "c\n1.1\n1.10\n");
}

TEST_CASE("starling knn loses no query and swaps no column over a header") {
    const auto search = [](const std::string& points, const std::string& queries, const std::string& flags) {
        return support::shell("starling knn p.csv --queries q.csv -k 1 " + flags,
                              {{"p.csv", points}, {"q.csv", queries}});
    };
    const std::string right = "query,index,distance\n0,1,0\n";
    CHECK(search("400,410\n0,0\n3,4\n", "3,4\n", "--header").out == right);
    CHECK(search("400,410\n0,0\n3,4\n", "410,400\n4,3\n", "--header").out == right);
    CHECK(search("# x y\n0 0\n3 4\n", "# y, x\n4,3\n", "").out == right);
    CHECK(search(",0,1\n0,0,0\n1,3,4\n", "3,4\n", "--columns 0,1").out == right);
    CHECK(has(search("0,1,2\n3,4,5\n", "3,4,5\n", "").err, "pass --header"));
    CHECK(run_knn("p.csv --columns x,y --save-tree t && starling knn t --queries q.csv -k 1").refused(2, "--columns"));
}

TEST_CASE("starling knn standardises the queries by the points") {
    const support::shell run("starling knn p.csv --queries q.csv -k 1 --standardize",
                             {{"p.csv", "0,0,0.1\n2,200,0.1\n"}, {"q.csv", "2,500,0.1\n"}});
    CHECK(run.out == "query,index,distance\n0,1,3\n");
}

TEST_CASE("starling knn saves a tree and searches it later") {
    const auto run = run_knn("p.csv --columns x,y --save-tree t && starling knn t --queries q.csv --columns x,y -k 1");
    CHECK(run.out == "query,index,distance\n0,1,1\n1,0,1\n");
    CHECK(run_knn("p.csv --columns x --save-tree t && head -c 99 t >u && starling knn u -k 1").refused(1, "truncated"));
}

TEST_CASE("starling knn searches a saved tree by its own metric, unless it is told another") {
    const auto reopened = [](const std::string& saved_with, const std::string& flags) {
        return rows_of(saved_with + " --save-tree t && starling knn t -k 1 " + flags);
    };
    for (const std::string metric : {"--metric manhattan", "--metric chebyshev", "--periodic 10,inf"}) {
        CHECK(reopened(metric, "") == rows_of("-k 1 " + metric));
        CHECK(reopened(metric, "--metric euclidean") == "0,1,5\n1,2,2\n2,1,2\n3,1,7.211102550927978\n");
        CHECK(reopened(metric, "--periodic 11") == "0,3,2\n1,2,2\n2,1,2\n3,0,2\n");
    }

    struct own_metric : knn::manhattan {};
    const support::scratch_folder folder;
    knn::kd_tree(Eigen::Vector2d(1, 3), own_metric{}).save(folder.path / "t");
    const std::string command = "starling knn '" + (folder.path / "t").string() + "' -k 1";
    CHECK(support::shell(command).refused(2, "choose one with --metric"));
    CHECK(support::shell(command + " --metric manhattan").out == "query,index,distance\n0,1,2\n1,0,2\n");
}

TEST_CASE("starling knn names wrong usage, and then changes no file") {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"", "-k or --radius"},
        {"-k 0", "-k = 0"},
        {"-k 2 --indices q.csv", "only 1 other"},
        {"-k 1 --indices bare.csv", "would be overwritten"},
        {"-k 1 --indices q.csv --distances ./q.csv", "named twice"},
        {"-k 1 --out -", "is no file"},
        {"-k 1 --columns 0,0", "twice"},
        {"-k 1 --out n.npy", "use --indices"},
        {"-k 1 --indices i.xlsx", "name a .npy or .csv"},
        {"--radius 1 --indices q.csv", "--offsets"},
        {"-k 1 --periodic 2", "outside the periodic box"}};
    for (const auto& [flags, message] : cases) {
        const auto run = run_knn("bare.csv " + flags);
        CHECK(run.refused(2, message));
        for (const auto& [name, text] : tables) CHECK(run.folder.read(name) == text);
    }
    const auto run = run_knn("bare.csv -k 1 --indices q.csv --distances absent/d.csv");
    CHECK(run.refused(1, "absent/d.csv: cannot be written"));
    CHECK(run.folder.read("q.csv") == tables.at("q.csv"));
}

TEST_CASE("starling knn is exact on airborne and terrestrial LiDAR", "[data]") {
    const auto folder = support::data_folder() / "points";
    const auto autzen = support::npy_values<double>(bytes_in(folder / "autzen_xyz.npy"), "<f8", "110000, 3");
    check_real_cloud<double>(folder / "autzen_xyz.npy", starling::view_rows(autzen.data(), 110'000, 3), "<f8");

    const std::string scan = bytes_in(folder / "lidar_scan.ply");
    starling::row_matrix<float> records(69'088, 4);
    std::memcpy(records.data(), &scan[scan.find("end_header\n") + 11], std::size_t{69'088} * 16);
    check_real_cloud<float>(folder / "lidar_scan.ply", records.leftCols(3).cast<double>(), "<f4");
}

TEST_CASE("starling knn classifies the SDSS table to its known accuracy", "[data]") {
    const std::string table = (support::data_folder() / "points/sdss_dr14_10k.csv").string();
    const support::shell run("awk 'NR == 1 || NR % 2 == 0' '" + table + "' >train.csv; awk 'NR % 2' '" + table +
                             "' >test.csv; starling knn train.csv --queries test.csv -k 5 --columns u,g,r,i,z "
                             "--classify class --out classes.csv --standardize-by '" +
                             table + "'");
    CHECK(run.out == "accuracy 0.9130 (4565 of 5000)\n");
}
