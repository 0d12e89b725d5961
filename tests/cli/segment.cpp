#include <tests/support/cubes.hpp>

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
        {{"c.hdr", "ENVI\nsamples = 19\nlines = 6\nbands = 5\ndata type = 4\ninterleave = bip\nmap info = {UTM, 1, 1}"},
         {"c.img", support::bytes_of(cube::values<float>())}});
    for (const char* const line : {"file type = ENVI Classification\n", "samples = 19\nlines = 6\nbands = 1\n",
                                   "data type = 12\n", "classes = 701\n", "map info = {UTM, 1, 1}"}) {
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
    CHECK(has(cube::segment("t.csv --labels l.hdr --out m.hdr", given).folder.read("m.hdr"), " Corn,\n Bare soil}"));
    CHECK(cube::segment("t.csv --image --classes 2 --out other.hdr", given).refused(2, "would replace other.img"));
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

TEST_CASE("found classes are paired with true ones in the best way") {
    starling::random_stream random(5);
    for (int trial = 0; trial < 12; ++trial) {
        std::vector<int> places;
        std::vector<int> truth;
        for (int i = 0; i < 60; ++i) {
            places.push_back(i % 5 * 100);
            truth.push_back(1 + static_cast<int>(random.below(3 + trial % 4)));
        }
        std::array<int, 6> names{1, 2, 3, 4, 5, 6};
        int most = 0;
        do {
            int right = 0;
            for (std::size_t i = 0; i < truth.size(); ++i) right += names[i % 5] == truth[i] ? 1 : 0;
            most = std::max(most, right);
        } while (std::ranges::next_permutation(names).found);
        const auto run = cube::segment("t.npy --classes 5 --truth g.npy",
                                       {{"t.npy", label_file("60,", places)}, {"g.npy", label_file("60,", truth)}});
        CHECK(std::lround(printed_accuracy(run) * 60) == most);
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
        {"cube.npy few.npy --classes 2", 1, "this frame is 6 x 19, but cube.npy is 6 x 19 x 5"},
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
    CHECK(printed_accuracy(cube::segment(pines, {{"l.npy", labels}})) > 0.78);
    CHECK(printed_accuracy(cube::segment(pines + " --fixed-metric", {{"l.npy", labels}})) > 0.70);
    CHECK(printed_accuracy(cube::segment(in_data("SalinasA_corrected.mat") + " --classes 6 --truth" +
                                         in_data("SalinasA_gt.mat"))) > 0.659);
    CHECK(cube::labels_of(in_data("Samson.mat") + " --classes 3", {}, "95, 95").size() == 9025);
}
