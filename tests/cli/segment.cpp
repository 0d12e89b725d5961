#include <tests/support/scenes.hpp>

#include <graphml/fit.hpp>
#include <starling/random.hpp>

#include <cmath>
#include <span>
#include <tuple>

namespace {

std::string label_file(const std::string& shape, const std::vector<int>& labels) {
    return support::npy("<i4", shape, support::bytes_of(labels));
}

double printed_accuracy(const support::shell& run) {
    return run.out.starts_with("accuracy ") ? std::stod(run.out.substr(9)) : 0;
}

} // namespace

TEST_CASE("starling segment keeps the shape and the class numbers, by every method") {
    for (const std::string flags : {"", "--basis graph --neighbors 20", "--method poisson --neighbors 20",
                                    "--standardize", "--kernel gaussian --landmarks 9"}) {
        CHECK(cube::labels_of("cube.npy --labels few.npy " + flags) == cube::truth());
    }
    const support::files table{{"t.npy", support::npy("<f4", "114, 5", support::bytes_of(cube::values<float>()))},
                               {"l.npy", label_file("114, 1", cube::few())}};
    CHECK(cube::labels_of("t.npy --labels l.npy", table, "114") == cube::truth());
    CHECK(cube::segment("t.csv --labels l.csv",
                        {{"t.csv", "x;y\n0;0\n0;1\n9;9\n9;8\n"}, {"l.csv", "class\n4\n0\n0\n2\n"}})
              .out == "4\n4\n2\n2\n");
    CHECK(cube::segment("t.csv --labels l.csv", {{"t.csv", "1,2\n9,8\n"}, {"l.csv", "4,0\n0,2\n"}}).out ==
          "4,4\n2,2\n"); // a grey image
}

TEST_CASE("a basis that cannot fit in memory is refused before it is begun") {
    const std::string capped = "seq 100000 >t.csv; ulimit -v 2000000; starling ";
    if (support::shell(capped + "--version").status != 0) return; // a sanitizer needs more
    const std::string segment = capped + "segment t.csv --classes 2 --threads 1 ";
    CHECK(support::shell(segment + "--landmarks 5000").refused(2, "a basis of 100000 by 5000 would take 2.8 GB"));
    CHECK(support::shell(segment + "--basis graph --eigenvectors 2000").refused(2, "2000 eigenvectors of 100000"));
}

TEST_CASE("starling segment smooths a stray pixel away with --patch") {
    std::vector<float> values = cube::values<float>();
    std::reverse(&values[200], &values[205]);
    const support::files stray{{"cube.npy", support::npy("<f4", "6, 19, 5", support::bytes_of(values))}};
    CHECK(cube::labels_of("cube.npy --labels few.npy", stray).at(40) == 700);
    CHECK(cube::labels_of("cube.npy --labels few.npy --patch 3", stray).at(40) == 3);
}

TEST_CASE("the classes of a video keep their numbers from frame to frame") {
    std::vector<float> turned = cube::values<float>();
    std::rotate(turned.begin(), turned.begin() + 35, turned.end());
    std::vector<int> expected = cube::truth();
    for (std::size_t i = 0; i < 114; ++i) expected.push_back(expected[(i + 7) % 114]);
    const std::string second = support::bytes_of(turned);
    const support::files frames{
        {"second.npy", support::npy("<f4", "6, 19, 5", second)},
        {"both.npy", support::npy("<f4", "2, 6, 19, 5", support::bytes_of(cube::values<float>()) + second)}};
    CHECK(cube::labels_of("cube.npy second.npy --labels few.npy", frames, "2, 6, 19") == expected);
    CHECK(cube::labels_of("both.npy --labels few.npy", frames, "2, 6, 19") == expected);
    const auto again = cube::segment(
        "both.npy --labels few.npy --out m.hdr && starling segment both.npy --classes 2 --truth m.hdr", frames);
    CHECK(again.out.starts_with("accuracy 1.0000 (228 of 228)"));
}

TEST_CASE("starling segment writes an ENVI classification and a picture") {
    const auto run = cube::segment(
        "c.hdr --labels few.npy --out m.hdr --png m.png && starling segment m.png --classes 2 --truth truth.npy",
        {{"c.hdr", cube::bip_header + "map info = {UTM, 1, 1, 500000, 4000000, 30, 30, 54, North, Tokyo mean}"},
         {"c.img", support::bytes_of(cube::values<float>())}});
    for (const char* const line :
         {"file type = ENVI Classification\n", "samples = 19\n", "data type = 12\n", "classes = 701\n",
          "map info = {UTM, 1, 1, 500000, 4000000, 30, 30, 54, North, Tokyo mean}"}) {
        CHECK(has(run.folder.read("m.hdr"), line));
    }
    const std::vector<int> truth = cube::truth();
    CHECK(run.folder.read("m.img") == support::bytes_of(std::vector<std::uint16_t>(truth.begin(), truth.end())));
    CHECK(printed_accuracy(run) == 1);
}

TEST_CASE("an ENVI classification keeps the names of the classes, and replaces no stranger") {
    const support::files given{
        {"t.csv", "1,2\n9,8\n"},
        {"l.img", std::string("\1\0\0\2", 4)},
        {"l.hdr", "ENVI\nsamples = 2\nlines = 2\nbands = 1\ndata type = 1\nclass names = {none, Corn, Bare soil}"},
        {"other.img", "precious"}};
    CHECK(has(cube::segment("t.csv --labels l.hdr --out m.hdr", given).folder.read("m.hdr"),
              "Unclassified, Corn, Bare soil}"));
    CHECK(cube::segment("t.csv --image --classes 2 --out other.hdr", given).refused(2, "would replace other.img"));
    CHECK(cube::segment("t.csv --image --classes 2 --out k.img", {{"t.csv", "1,2\n9,8\n"}, {"k.hdr", "precious"}})
              .refused(2, "would replace k.hdr"));
}

TEST_CASE("starling segment scores what it was not given, and suggests what to label") {
    const support::files table{{"t.csv", "1\n2\n3\n4\n45\n97\n98\n99\n"},
                               {"l.csv", "1\n0\n0\n0\n0\n0\n0\n2\n"},
                               {"g.csv", "1\n1\n1\n2\n0\n2\n2\n2\n"}};
    // 4 of 5 agree, where chance gives (2 * 3 + 3 * 2) / 25.
    CHECK(cube::segment("t.csv --labels l.csv --truth g.csv", table).out ==
          "accuracy 0.8000 (4 of 5)\nkappa 0.6154\nclass 1: 1.0000 (2 of 2)\nclass 2: 0.6667 (2 of 3)\n");
    CHECK(cube::segment("t.csv --labels l.csv --suggest 1 --width 2000", table).out == "point,class\n4,1\n");
}

TEST_CASE("points without data are counted apart, and the confusion matrix is printed on request") {
    const support::files table{{"t.csv", "a,b\n1,1\n1.1,1\nNA,NA\n5,5\n5.1,5\n5,5.1\n"},
                               {"g.csv", "7\n7\n7\n7\n9\n9\n"}};
    const std::string found = cube::segment("t.csv --classes 2", table).out;
    CHECK((found == "1\n1\n0\n2\n2\n2\n" || found == "2\n2\n0\n1\n1\n1\n"));
    const std::string score = cube::segment("t.csv --classes 2 --truth g.csv --confusion", table).out;
    CHECK(score.starts_with("accuracy 0.8000 (4 of 5)\n"));
    CHECK(score.ends_with("without data, and not scored: 1\ntrue\\found,7,9\n7,2,1\n9,0,2\n"));
}

TEST_CASE("a column with a large offset keeps its digits") {
    std::string times = "t,v\n";
    for (const int second : {0, 1, 2, 3, 40, 41, 42, 43}) times += std::to_string(1'700'000'000 + second) + ",1\n";
    for (const std::string flags : {"", " --standardize"}) {
        CHECK(cube::segment("t.csv --labels l.csv" + flags, {{"t.csv", times}, {"l.csv", "point,class\n0,1\n4,2\n"}})
                  .out == "1\n1\n1\n1\n2\n2\n2\n2\n");
    }
}

TEST_CASE("a listed class 0 is never dropped in silence") {
    const support::files given{{"t.csv", "x\n0\n1\n50\n51\n99\n98\n"},
                               {"l.csv", "point,class\n0,0\n2,1\n4,2\n"},
                               {"l.npy", label_file("6,", {0, -1, 1, -1, 2, -1})},
                               {"g.csv", "0\n0\n1\n1\n2\n2\n"}};
    CHECK(cube::segment("t.csv --labels l.csv --truth g.csv", given).refused(1, "it lists class 0; pass --no-label=0"));
    for (const std::string labels : {"l.csv --no-label=none", "l.npy --no-label=-1"}) {
        CHECK(cube::segment("t.csv --labels " + labels, given).out == "class\n0\n0\n1\n1\n2\n2\n");
        CHECK(has(cube::segment("t.csv --truth g.csv --labels " + labels, given).out,
                  "accuracy 1.0000 (3 of 3)\nkappa 1.0000\nclass 0: 1.0000 (1 of 1)"));
    }
    CHECK(cube::segment("t.csv --labels l.csv --no-label=0", given).out == "1\n1\n1\n1\n2\n2\n");
}

TEST_CASE("starling segment fills in a column of classes") {
    const support::files given{{"t.csv", "x,kind\n0,=oak\n1,\n50,\"ash, tall\"\n51,\nNA,\n"},
                               {"all.csv", "Kind,x\n=oak,0\nelm,1\n\"ash, tall\",50\n\"ash, tall\",51\nelm,9\n"},
                               {"digits.csv", "x,d\n0,0\n1,\n50,7\n51,\n"},
                               {"full.csv", "x,d\n0,3\n1,0\n50,7\n51,0\n"}};
    const std::string filled = "kind\n\"'=oak\"\n\"'=oak\"\n\"ash, tall\"\n\"ash, tall\"\nNA\n";
    CHECK(cube::segment("t.csv --classify kind", given).out == filled);
    CHECK(
        cube::segment("t.csv --classify kind --out o.csv; starling segment t.csv --classify kind --labels o.csv", given)
            .out == "class" + filled.substr(4));
    CHECK(has(cube::segment("t.csv --classify kind --truth all.csv", given).out,
              "class ash, tall: 1.0000 (1 of 1)\nclass elm: 0.0000 (0 of 1)\nwithout data, and not scored: 1"));
    CHECK(
        cube::segment("all.csv --classes 2 --classify kind --truth all.csv", given).out.starts_with("accuracy 0.8000"));
    CHECK(cube::segment("t.csv --classify kind --out o.npy", given).refused(2, "the classes are text"));
    CHECK(cube::segment("digits.csv --classify d", given).out == "d\n0\n0\n7\n7\n");
    for (const std::string name : {"o.csv", "o.npy"}) {
        const std::string back = starling::support::concat("digits.csv --classify d --out ", name,
                                                           "; starling segment digits.csv --columns x --labels ", name);
        CHECK(has(cube::segment(back, given).err, "2 labels are 0, which means none"));
        CHECK(cube::segment(back + " --no-label=none", given).out == "class\n0\n0\n7\n7\n");
    }
    CHECK(cube::segment("digits.csv --columns x --labels l.csv",
                        {{"digits.csv", given.at("digits.csv")}, {"l.csv", "d\n0\nNA\n7\nNA\n"}})
              .refused(1, "it lists class 0"));
    CHECK(cube::segment("full.csv --classify d", given).refused(1, "--no-label=0"));
    CHECK(cube::segment("full.csv --classify d --no-label 0", given).out == "d\n3\n3\n7\n7\n");
}

TEST_CASE("a table's true classes never become a feature") {
    const support::files given{{"t.csv", "x,label\n0,100\n0.1,900\n5,100\n5.1,900\n"}};
    for (const std::string column : {"label", "1"})
        CHECK(printed_accuracy(cube::segment("t.csv --classes 2 --truth t.csv --classify " + column, given)) == 0.5);
    CHECK(cube::segment("t.csv --classes 2 --truth t.csv --classify lable", given).refused(2, "no column 'lable'"));
    CHECK(cube::segment("t.csv --classes 2 --truth ./t.csv", given).refused(2, "name the column"));
    CHECK(cube::segment("cube.npy --labels few.npy --classify c").refused(2, "neither the labels nor the truth"));
}

TEST_CASE("starling segment names the cluster that it paired with each true class") {
    const support::files given{{"t.csv", "0\n0\n0\n50\n50\n99\n"}, {"g.csv", "7\n7\n9\n9\n9\n7\n"}};
    const std::string found = cube::segment("t.csv --classes 3", given).out;
    REQUIRE(found.size() == 12);
    CHECK(cube::segment("t.csv --classes 3 --truth g.csv --confusion", given).out ==
          starling::support::concat("accuracy 0.6667 (4 of 6)\nkappa 0.4286\nclass 7: 0.6667 (2 of 3), found as ",
                                    found.substr(0, 1), "\nclass 9: 0.6667 (2 of 3), found as ", found.substr(6, 1),
                                    "\ntrue\\found,found ", found.substr(10, 1), ",7,9\n7,1,2,0\n9,0,1,2\n"));
}

TEST_CASE("starling segment gives the scores of graphml::fit, bit for bit") {
    using namespace starling::graphml;
    starling::random_stream random(3);
    std::vector<double> values; // the class shows in the first of 6 bands, beside much noise
    std::vector<int> labels;
    for (int i = 0; i < 240; ++i) {
        labels.push_back(i < 60 ? i % 2 + 1 : 0);
        values.push_back(500 + i % 2 + 0.1 * random.normal());
        for (int band = 1; band < 6; ++band) values.push_back(band * 100 + 9 * random.normal());
    }
    const auto x = starling::view_rows(values.data(), 240, 6);
    const Eigen::VectorXi known = Eigen::VectorXi::Map(labels.data(), 240).array() - 1;
    const support::files given{{"t.npy", support::npy("<f8", "240, 6", support::bytes_of(values))},
                               {"i.npy", support::npy("<f8", "12, 20, 6", support::bytes_of(values))},
                               {"tl.npy", label_file("240,", labels)},
                               {"il.npy", label_file("12, 20", labels)}};
    const std::vector<std::pair<std::string, fit_options>> cases{
        {"t.npy --labels tl.npy", {}},
        {"t.npy --labels tl.npy --kernel gaussian --seed 4", {.kernel = kernel_kind::gaussian, .seed = 4}},
        {"t.npy --labels tl.npy --no-standardize --kernel gaussian",
         {.scaling = scaling_kind::none, .kernel = kernel_kind::gaussian}},
        {"t.npy --labels tl.npy --fixed-metric --landmarks 30", {.learn_metric = false, .landmarks = 30}},
        {"t.npy --labels tl.npy --method poisson -k 7", {.neighbors = 7, .method = method_kind::poisson}},
        {"t.npy --classes 3 --standardize --width 9", {.classes = 3, .scaling = scaling_kind::standardize, .width = 9}},
        {"i.npy --labels il.npy --patch 3 --method explicit-mbo",
         {.image = {12, 20}, .patch = 3, .method = method_kind::explicit_mbo}},
        {"i.npy --classes 2 --basis graph --eigenvectors 6",
         {.classes = 2, .image = {12, 20}, .basis = basis_kind::graph, .eigenvectors = 6}}};
    CHECK(
        fit(x, known, {.scaling = scaling_kind::none, .kernel = kernel_kind::gaussian}).model.choices().learned_metric);
    for (const auto& entry : cases) {
        CAPTURE(entry.first);
        const fit_result own = entry.second.classes > 0 ? fit(x, entry.second) : fit(x, known, entry.second);
        const std::string file =
            cube::segment(entry.first + " --bands-last --scores s.npy", given).folder.read("s.npy");
        const bool same = support::npy_values<float>(file, "<f4", "") ==
                          std::vector(own.scores.data(), own.scores.data() + own.scores.size());
        CHECK(same);
    }
}

TEST_CASE("starling segment names what is wrong, and then writes nothing") {
    const support::files bad{{"turned.npy", label_file("19, 6", cube::few())},
                             {"none.npy", label_file("6, 19", std::vector(114, 0))},
                             {"minus.npy", label_file("6, 19", std::vector(114, -1))},
                             {"t.csv", "1\n2\n"}};
    const std::vector<std::tuple<std::string, int, std::string>> cases{
        {"cube.npy", 2, "--labels"},
        {"cube.npy --labels turned.npy", 1, "labels are 19 x 6, but the input's points are 6 x 19"},
        {"cube.npy --labels none.npy", 1, "every label is 0"},
        {"cube.npy --labels minus.npy", 1, "0 for no label"},
        {"cube.npy few.npy --classes 2", 1, "this file has 6 points of 19 bands, but cube.npy has 6 x 19 of 5"},
        {"cube.npy --classes 0", 2, "--classes = 0"},
        {"cube.npy --classes 2 --bands 3-5", 2, "within 0-4"},
        {"cube.npy --classes 2 --patch 4", 2, "odd"},
        {"cube.npy --classes 2 --neighbors 4", 2, "--basis graph"},
        {"cube.npy --classes 2 --method poisson", 2, "needs --labels"},
        {"cube.npy --labels few.npy --scores few.npy", 2, "would be overwritten"},
        {"t.csv --classes 2 --png m.png", 2, "is a table"}};
    for (const auto& [flags, status, message] : cases) {
        const auto run = cube::segment("--out o.npy " + flags, bad);
        CHECK(run.refused(status, message));
        CHECK(!std::filesystem::exists(run.folder.path / "o.npy"));
    }
}

TEST_CASE("starling segment is accurate on real cubes", "[data]") {
    const auto in_data = [](const std::string& name) {
        return " '" + (support::data_folder() / "cubes" / name).string() + "'";
    };
    std::ifstream in(support::data_folder() / "cubes/Indian_pines_gt.npy");
    std::string labels{std::istreambuf_iterator<char>(in), {}};
    starling::random_stream random(1);
    for (char& label : std::span(labels).last(std::size_t{145} * 145)) label = random.below(10) == 0 ? label : '\0';
    const std::string pines =
        in_data("Indian_pines_corrected.npy") + " --truth" + in_data("Indian_pines_gt.npy") + " --labels l.npy";
    CHECK(printed_accuracy(cube::segment(pines, {{"l.npy", labels}})) > 0.95);
    CHECK(printed_accuracy(cube::segment(pines + " --spatial 0", {{"l.npy", labels}})) > 0.78);
    CHECK(printed_accuracy(cube::segment(pines + " --spatial 0 --fixed-metric", {{"l.npy", labels}})) > 0.70);
    CHECK(printed_accuracy(cube::segment(in_data("SalinasA_corrected.mat") + " --classes 6 --truth" +
                                         in_data("SalinasA_gt.mat"))) > 0.659);
    CHECK(cube::labels_of(in_data("Samson.mat") + " --classes 3", {}, "95, 95").size() == 9025);
}
