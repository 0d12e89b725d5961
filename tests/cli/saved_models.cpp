#include <tests/support/scenes.hpp>

#include <graphml/fit.hpp>

namespace {

const std::string woodland = "length,width,kind\n1,5,oak\n1.2,5,\n9,1,\"fir, red\"\n9.1,1.2,\n";

/// Runs the second command after one that has saved m.model.
support::shell after_saving(const std::string& fit, const std::string& apply, const support::files& given = {}) {
    return cube::segment(fit + " --save-model m.model && starling segment --quiet --model m.model " + apply, given);
}

} // namespace

TEST_CASE("a saved model labels another scene, by every basis") {
    for (const std::string flags : {"", "--landmarks 9 --patch 1 --spatial 2", "--basis graph --neighbors 20",
                                    "--method poisson --neighbors 20", "--bands 1-3 --offset 5000 --standardize"}) {
        CAPTURE(flags);
        CHECK(after_saving("cube.npy --labels few.npy " + flags, "cube.npy cube.npy --truth truth.npy")
                  .out.starts_with("accuracy 1.0000 (114 of 114)"));
    }
    CHECK(after_saving("cube.npy --classes 2", "cube.npy --truth truth.npy").out.starts_with("accuracy 1.0000"));
}

TEST_CASE("a saved model finds a table's columns by name, and keeps the names of the classes") {
    const support::files given{{"t.csv", woodland},
                               {"new.csv", "note,Width,length,kind\na,1,8,\"fir, red\"\nb,5,2,oak\nc,NA,2,oak\n"},
                               {"other.csv", "height,depth\n8,1\n"}};
    const std::string fit = "t.csv --classify kind";
    CHECK(after_saving(fit, "new.csv", given).out == "kind\n\"fir, red\"\noak\nNA\n");
    CHECK(after_saving(fit, "new.csv --truth new.csv --classify kind", given)
              .out.starts_with("accuracy 1.0000 (2 of 2)"));
    CHECK(after_saving(fit, "other.csv", given)
              .refused(1, "other.csv has 2 columns ('height', 'depth'), but m.model was fitted to 2 columns ('length', "
                          "'width')"));
    CHECK(after_saving(fit, "other.csv --columns height,depth", given).out == "kind\n\"fir, red\"\n");
}

TEST_CASE("a saved model refuses a scene of other bands, and notes one in other units") {
    const std::string data = support::bytes_of(cube::values<float>());
    const support::files given{{"a.hdr", cube::bip_header + "wavelength = {400, 500, 600, 700, 800}"},
                               {"b.hdr", cube::bip_header + "wavelength = {400, 500, 600, 700, 2200}"},
                               {"d.hdr", cube::bip_header + "wavelength = {400.4, 501, 599, 700, 802}"},
                               {"d.img", data},
                               {"c.hdr", cube::bip_header + "bbl = {1, 0, 1, 1, 1}"},
                               {"a.img", data},
                               {"b.img", data},
                               {"c.img", data},
                               {"three.npy", support::npy("<f4", "10, 19, 3", data)}};
    const std::string fit = "a.hdr --labels few.npy --kernel gaussian";
    const auto other = after_saving(fit, "b.hdr", given);
    CHECK((other.refused(1, "'2200'") && has(other.err, "'800'")));
    CHECK(after_saving(fit, "d.hdr", given).status == 0);
    CHECK(after_saving(fit, "b.hdr --bands 0-4 --truth truth.npy", given).out.starts_with("accuracy 1.0000"));
    CHECK(after_saving(fit, "three.npy --bands-last", given)
              .refused(1, "has 3 bands, but m.model was fitted to 5 bands"));
    CHECK(after_saving("cube.npy --labels few.npy", "c.hdr", given).refused(1, "band 1 is marked as bad"));
    CHECK(has(after_saving(fit, "a.hdr --scale 100", given).err, "114 points lie far from all"));
    CHECK(after_saving(fit, "a.hdr --landmarks 5", given).refused(2, "applied as it was fitted"));
    CHECK(cube::segment("cube.npy --model few.npy").refused(1, "few.npy: this is not a model"));
    CHECK(cube::segment("cube.npy --labels few.npy --save-model few.npy").refused(2, "few.npy"));
}

TEST_CASE("a saved model gets its bands in its own order") {
    std::vector<float> turned = cube::values<float>();
    for (auto pixel = turned.begin(); pixel != turned.end(); pixel += 5) std::reverse(pixel, pixel + 5);
    const std::vector<float> by_band = cube::values<float>({2, 0, 1});
    const auto band = [&](std::size_t n) {
        return support::npy("<f4", "6, 19", support::bytes_of(by_band).substr(n * 456, 456));
    };
    const support::files given{{"a.hdr", cube::bip_header + "wavelength = {400, 500, 600, 700, 800}"},
                               {"a.img", support::bytes_of(cube::values<float>())},
                               {"r.hdr", cube::bip_header + "wavelength = {800, 700, 600, 500, 400}"},
                               {"r.img", support::bytes_of(turned)},
                               {"r.npy", support::npy("<f4", "6, 19, 5", support::bytes_of(turned))},
                               {"b0.npy", band(0)},
                               {"z.npy", band(0)},
                               {"b1.npy", band(1)},
                               {"b4.npy", band(4)}};
    for (const std::string scene : {"r.hdr", "r.npy --bands 4,3,2,1,0", "r.hdr --spatial 0", "r.hdr --spatial 3"})
        CHECK(after_saving("a.hdr --labels few.npy", scene + " --truth truth.npy", given)
                  .out.starts_with("accuracy 1.0000"));
    const std::string by_files = "b0.npy b1.npy b4.npy --stack bands --labels few.npy";
    CHECK(after_saving(by_files, "b1.npy b0.npy b4.npy --stack bands", given).refused(1, "pass --bands 1,0,2;"));
    CHECK(after_saving(by_files, "b0.npy b0.npy b4.npy --stack bands", given).refused(2, "b0.npy is named twice"));
    CHECK(after_saving(by_files, "z.npy b1.npy b4.npy --stack bands --truth truth.npy", given)
              .out.starts_with("accuracy 1.0000"));
    CHECK(after_saving("a.hdr --labels few.npy --spatial 0", "a.hdr --spatial 2", given).refused(2, "fitted without"));
}

TEST_CASE("the program and the library open each other's models") {
    const Eigen::MatrixXf x{{1, 5}, {1.2F, 5}, {9, 1}, {9.1F, 1.2F}};
    const std::string bytes = starling::graphml::fit(x, Eigen::Vector4i(0, -1, 4, -1)).model.to_bytes();
    CHECK(cube::segment("t.csv --model m", {{"t.csv", "9,1\n1,5\n"}, {"m", bytes}}).out == "class\n4\n0\n");
    const auto run = cube::segment("t.csv --classify kind --save-model m", {{"t.csv", woodland}});
    const auto model = starling::graphml::model::from_bytes(run.folder.read("m"));
    CHECK(model.metadata().at("classes") == std::vector<std::string>{"fir, red", "oak"});
    CHECK(model.predict(x).labels == Eigen::Vector4i(1, 1, 0, 0));
}

TEST_CASE("models of format 1 open whole") {
    for (const std::string basis : {"nystrom", "graph"}) {
        const std::string path = STARLING_FIXTURES "/version-1." + basis + ".model";
        CHECK(cube::labels_of("cube.npy --model '" + path + "'") == cube::truth());
        CHECK(starling::graphml::model::load(path).choices().spatial == 2);
    }
}

TEST_CASE("a scene that is read in parts gives the result of one in memory") {
    constexpr Eigen::Index height = 150;
    constexpr Eigen::Index width = 700;
    constexpr Eigen::Index bands = 170; // over 64 MB as floats
    const auto x =
        starling::row_matrix<std::uint8_t>::NullaryExpr(height * width, bands, [](Eigen::Index i, Eigen::Index j) {
            return static_cast<std::uint8_t>(1 + (i * 7919 + j * 104'729) % 97 +
                                             (i / width / 50 + i % width / 200 + j) % 2 * 9);
        }).eval();
    Eigen::VectorXi labels = Eigen::VectorXi::Constant(x.rows(), -1);
    labels[3] = 0;
    labels[210] = 1;
    const starling::graphml::fit_options options{.image = {height, width}, .spatial = 2, .landmarks = 8};
    const Eigen::VectorXi expected = starling::graphml::fit(x, labels, options).labels.array() + 1;
    const Eigen::MatrixX<std::uint8_t> by_band = x;
    const support::files given{
        {"s.img", std::string(reinterpret_cast<const char*>(by_band.data()), static_cast<std::size_t>(x.size()))},
        {"s.hdr", "ENVI\nsamples = 700\nlines = 150\nbands = 170\ndata type = 1\ninterleave = bsq\n"},
        {"s.npy",
         support::npy("|u1", "150, 700, 170",
                      std::string(reinterpret_cast<const char*>(x.data()), static_cast<std::size_t>(x.size())))},
        {"l.csv", "row,column,class\n0,3,1\n0,210,2\n"}};
    for (const std::string scene : {"s.hdr", "s.npy --bands-last"}) {
        CHECK(cube::labels_of(scene + " --labels l.csv --spatial 2 --landmarks 8", given, "150, 700") ==
              std::vector<int>(expected.begin(), expected.end()));
    }
    CHECK(expected.minCoeff() < expected.maxCoeff());
}

TEST_CASE("a customary fill value is no data, though the file does not say so") {
    std::vector<float> holes = cube::values<float>();
    std::vector<int> expected = cube::truth();
    for (const auto& [pixel, fill] : {std::pair{20U, -9999.F}, std::pair{40U, -32768.F}, std::pair{60U, -99999.F}}) {
        holes[5 * pixel + 2] = fill;
        expected[pixel] = 0;
    }
    CHECK(cube::labels_of("h.npy --labels few.npy --scale 0.5",
                          {{"h.npy", support::npy("<f4", "6, 19, 5", support::bytes_of(holes))}}) == expected);
}
