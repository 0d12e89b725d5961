#include <tests/support/scenes.hpp>

#include <cmath>
#include <limits>

namespace {

using cube::bip_header;
using cube::envi_sizes;
using support::bytes_of;

/// Scores show a misread that the labels would survive.
std::string scores_of(const std::string& input, const support::files& given = {}) {
    return cube::segment(input + " --labels few.npy" + cube::telling_scores, given).folder.read("s.npy");
}

std::string mat_element(int type, std::string bytes) {
    const std::string tag = bytes_of<int>({type, static_cast<int>(bytes.size())});
    bytes.resize((bytes.size() + 7) / 8 * 8);
    return tag + bytes;
}

std::string mat_array(const std::string& name, const std::vector<int>& lengths, const std::vector<double>& values) {
    return mat_element(14, mat_element(6, bytes_of<int>({6, 0})) + mat_element(5, bytes_of(lengths)) +
                               mat_element(1, name) + mat_element(9, bytes_of(values)));
}

std::string mat_file(const std::string& arrays) {
    std::string header = "MATLAB 5.0 MAT-file";
    header.resize(124, ' ');
    return header + std::string("\0\1IM", 4) + arrays;
}

const std::string pictures = STARLING_FIXTURES "/pictures/";

} // namespace

TEST_CASE("a cube gives the same scores in every format and order") {
    const std::string clean = scores_of("cube.npy");
    REQUIRE(!clean.empty());
    CHECK(scores_of("c.npy", {{"c.npy", support::npy(">i2", "6, 19, 5", bytes_of(cube::values<short>({2, 1, 0}), true),
                                                     true)}}) == clean);
    CHECK(scores_of("c.npy --bands-first",
                    {{"c.npy", support::npy("<f8", "5, 6, 19", bytes_of(cube::values<double>({2, 0, 1})))}}) == clean);
    CHECK(scores_of("c.hdr", {{"c.hdr", bip_header}, {"c", bytes_of(cube::values<float>())}}) == clean);
    CHECK(scores_of("c.img", {{"c.img.hdr",
                               envi_sizes + "data type = 12\ninterleave = BIL\nbyte order = 1\nheader offset = 3\n"},
                              {"c.img", "abc" + bytes_of(cube::values<std::uint16_t>({0, 2, 1}), true)}}) == clean);
    CHECK(scores_of("c.HDR",
                    {{"c.HDR", "ENVI\r\ndescription = {\r\n lines = 9 }\r\n; bands = 1\r\n\r\nSamples=19\r\nLINES = "
                               "6\r\nbands   = 5\r\nData  Type = 5\r\ninterleave = bsq"},
                     {"c.DAT", bytes_of(cube::values<double>({2, 0, 1}))}}) == clean);

    CHECK(scores_of(
              "c.hdr",
              {{"c.hdr", "\uFEFF\nenvi\n; not = {this\n\tsamples\t= {19}\n  lines = 6\nbands = 5\nbbl =\n{1,1,1,1,1" +
                             std::string(20'000, ' ') + "}\ndata type = 14\ninterleave = bip"},
               {"c", bytes_of(cube::values<std::int64_t>())}}) == clean);

    const std::string array = mat_array("cube", {6, 19, 5}, cube::values<double>({2, 1, 0}));
    const std::string other = mat_array("waves", {1, 2}, {1, 2});
    const std::string sizes = mat_array("nRow", {1, 1}, {6}) + mat_array("nCol", {1, 1}, {19});
    CHECK(scores_of("c.mat", {{"c.mat", mat_file(sizes + array)}}) == clean);
    CHECK(scores_of("c.mat:cube", {{"c.mat", mat_file(other + array)}}) == clean);

    std::vector<int> down(114);
    down[6] = 3;
    down[107] = 700;
    const support::files folded{{"c.mat", mat_file(sizes + mat_array("V", {5, 114}, cube::values<double>({1, 0, 2})))},
                                {"few.npy", support::npy("<i4", "114,", bytes_of(down))}};
    CHECK(scores_of("c.mat", folded) == clean);
    CHECK(cube::segment("c.mat --classes 2", {{"c.mat", mat_file(other + array)}})
              .refused(1, "'cube' (6 x 19 x 5), 'waves' (1 x 2)"));
    CHECK(cube::segment("c.mat --classes 2", {{"c.mat", mat_file(array).substr(0, 900)}}).refused(1, "truncated"));
}

TEST_CASE("an array whose bands seem to come first is not read the other way unasked") {
    const support::files first{{"c.npy", support::npy("<f4", "5, 6, 19", bytes_of(cube::values<float>({2, 0, 1})))}};
    CHECK(cube::segment("c.npy --classes 2", first).refused(1, "--bands-first if it has 5 bands, or --bands-last"));
    CHECK(cube::labels_of("c.npy --classes 2 --bands-last", first, "5, 6").size() == 30);
    CHECK(cube::labels_of("c.npy --labels few.npy", first) == cube::truth());
    CHECK(cube::labels_of("cube.npy --classes 2").size() == 114);
}

TEST_CASE("bad bands and ignored, zero and NaN pixels are left out") {
    std::vector<float> values = cube::values<float>();
    for (std::size_t pixel = 0; pixel < 114; ++pixel) {
        values[5 * pixel + 1] = static_cast<float>(pixel * pixel * 50);
        values[5 * pixel + 3] = -9999;
    }
    const std::string header = bip_header + "bbl = {1, 0,\n 1, 1, 1.0}\ndata ignore value = -9999\n";
    CHECK(scores_of("c.hdr", {{"c.hdr", header}, {"c", bytes_of(values)}}) == scores_of("cube.npy --bands 0,2-2,4"));
    values[10] = -9999;
    values[19] = std::nanf("");
    std::fill_n(&values[20], 5, 0);
    std::vector<int> expected = cube::truth();
    std::fill_n(&expected[2], 3, 0);
    CHECK(cube::labels_of("c.hdr --labels few.npy", {{"c.hdr", header}, {"c", bytes_of(values)}}) == expected);
}

TEST_CASE("ENVI data that happen to start as a JPEG does are ENVI") {
    std::vector<short> values = cube::values<short>();
    values[0] = -40;
    values[1] = -12;
    const support::files given{{"c.hdr", envi_sizes + "data type = 2\ninterleave = bip\nbyte order = 1"},
                               {"c.img", bytes_of(values, true)}};
    CHECK(cube::labels_of("c.hdr --labels few.npy", given).size() == 114);
}

TEST_CASE("a fill value is matched to the digits that name it") {
    std::vector<float> values = cube::values<float>();
    std::fill_n(&values[10], 25, -std::numeric_limits<float>::max());
    std::vector<int> expected = cube::truth();
    std::fill_n(&expected[2], 5, 0);
    const support::files filled{{"c.hdr", bip_header}, {"c", bytes_of(values)}};
    CHECK(cube::labels_of("c.hdr --labels few.npy --ignore-value=-3.40282e+38", filled) == expected);
    CHECK(cube::labels_of("c.hdr --labels few.npy", filled) == expected);
    std::fill_n(&values[10], 25, -1.0001e34F);
    const auto with_header = [&](const std::string& line) -> support::files {
        return {{"c.hdr", bip_header + line}, {"c", bytes_of(values)}};
    };
    CHECK(cube::labels_of("c.hdr --labels few.npy --standardize", with_header("data ignore value = -1e+34")) ==
          expected);
    std::fill_n(&values[10], 25, -9999);
    CHECK(cube::labels_of("c.hdr --labels few.npy", with_header("")) == expected);
    std::fill_n(&values[10], 25, -777);
    CHECK(has(cube::segment("c.hdr --labels few.npy", with_header("")).err, "pass --ignore-value"));
}

TEST_CASE("a CSV may have gaps, other columns, and its labels as a list") {
    const support::files given{{"t.csv", "name,400,500\na,0,0\nb,0,1\nc,,1\nd,9,9\ne,9,8\n"},
                               {"l.csv", "4\nnan\n0\n0\n2\n"},
                               {"list.csv", "Column;Row;Class;Note\n1;0;3;a\n17;5;700;\n1;1;;b\n"},
                               {"far.csv", "row,column,class\n6,1,3\n"},
                               {"twice.csv", "row,column,class\n1,2,3\n1,2,4\n"}};
    CHECK(cube::segment("t.csv --header --columns 400,500 --labels l.csv", given).out == "4\n4\n0\n2\n2\n");
    CHECK(scores_of("cube.npy") ==
          cube::segment("cube.npy --labels list.csv" + cube::telling_scores, given).folder.read("s.npy"));
    CHECK(cube::segment("cube.npy --labels far.csv", given).refused(1, "no row 6; they count from 0 to 5"));
    CHECK(cube::segment("cube.npy --labels twice.csv", given).refused(1, "at row,column 1,2 is 4, but also 3"));
}

TEST_CASE("an ENVI header that disagrees with its data is refused") {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"ENVI\nsamples = 4000000000\nlines = 4000000000\nbands = 5\ndata type = 4\ninterleave = bip", "truncated"},
        {bip_header + "header offset = 4", "truncated"},
        {envi_sizes + "data type = 2\ninterleave = bip", "too long"},
        {envi_sizes + "data type = 6\ninterleave = bip", "'data type' is 6"},
        {envi_sizes + "data type = 4", "'interleave'"},
        {envi_sizes + "interleave = bip", "no 'data type'"},
        {bip_header + "lines = 7", "given twice"},
        {bip_header + "bbl = {1, 1}", "2 entries for 5 bands"},
        {bip_header + "bbl = {0, 0, 0, 0, 0}", "every band"},
        {bip_header + "wavelength = {1, 1", "never closed"},
        {bip_header + "major frame offsets = {2, 0}", "'major frame offsets'"},
        {bip_header + "data gain values = {2, 2}", "2 entries for 5 bands"},
        {bip_header + std::string(1 << 24, ' '), "limit of 16 MB"},
        {"samples = 19", "does not start with ENVI"}};
    for (const auto& [header, message] : cases) {
        CHECK(cube::segment("c.hdr --classes 2", {{"c.hdr", header}, {"c", bytes_of(cube::values<float>())}})
                  .refused(1, message));
    }
    CHECK(cube::segment("c.hdr --classes 2", {{"c.hdr", bip_header}}).refused(1, "no data file"));
    const std::string data = bytes_of(cube::values<float>());
    CHECK(cube::segment("c.hdr --classes 2", {{"c.hdr", bip_header}, {"c.img", data}, {"c.raw", data}})
              .refused(1, "both c.img and c.raw"));
    CHECK(has(cube::segment("c.hdr --classes 2", {{"c.hdr", bip_header}, {"c", "four" + data}}).err,
              "4 bytes are left over"));
}

// colors.png has three red pixels over three black ones, the last of them transparent. The other two hold the numbers
// 2 0 0 over 0 3 0, in a palette and in 2-bit grey.
TEST_CASE("a picture is read as colours, and a picture of labels as numbers") {
    const auto with_labels = [](const std::string& name) {
        return cube::segment("'" + pictures + "colors.png' --labels '" + pictures + name + "'");
    };
    CHECK(with_labels("palette.png").out == "2,2,2\n3,3,0\n");
    CHECK(with_labels("grey.png").out == "2,2,2\n3,3,0\n");
    CHECK(with_labels("colors.png").refused(1, "colours are no class numbers"));
    CHECK(support::shell("head -c 50 '" + pictures + "colors.png' >c.png; starling segment c.png --classes 2")
              .refused(1, "truncated"));
}

TEST_CASE("a real ENVI cube opens as it is", "[data]") {
    const auto stem = support::data_folder() / "envi/corn-kernel-hyperspectral";
    std::ifstream in(stem.string() + ".raw");
    const std::string bil{std::istreambuf_iterator<char>(in), {}};
    std::string bip = bil;
    for (std::size_t i = 0; i < bil.size() / 2; ++i)
        bip.replace(2 * i, 2, bil, 2 * ((i / 580 / 43 * 580 + i % 580) * 43 + i / 580 % 43), 2);
    const auto labels = cube::labels_of("'" + stem.string() + ".hdr' --classes 3", {}, "31, 43");
    CHECK(std::ranges::count(labels, 3) > 0);
    CHECK(labels ==
          cube::labels_of("c.npy --classes 3", {{"c.npy", support::npy("<u2", "31, 43, 580", bip)}}, "31, 43"));
}
