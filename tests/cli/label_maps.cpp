// Labels that have a place on the ground, and the maps that are written.

#include <tests/support/scenes.hpp>

#include <starling/support/text.hpp>

#include <algorithm>

namespace {

/// A feature in UTM, around the centres of these pixels of the scene.
std::string field(int top, int left, int bottom, int right, const std::string& properties, int margin = 5) {
    const auto corner = [&](int row, int column, int down, int across) {
        return "[" + std::to_string(500'015 + 30 * column + across * margin) + "," +
               std::to_string(3'999'985 - 30 * row - down * margin) + "]";
    };
    return R"({"type":"Feature","properties":{)" + properties + R"(},"geometry":{"type":"Polygon","coordinates":[[)" +
           corner(top, left, -1, -1) + "," + corner(top, right, -1, 1) + "," + corner(bottom, right, 1, 1) + "," +
           corner(bottom, left, 1, -1) + "," + corner(top, left, -1, -1) + "]]}}";
}

support::files layer_of(const std::string& features) {
    return {{"l.json", R"({"type":"FeatureCollection","crs":{"type":"name","properties":{"name":"EPSG:32617"}},)"
                       R"("features":[)" +
                           features + "]}"}};
}

/// The two pixels of few.npy.
support::files two_fields(const std::string& left, const std::string& right) {
    return layer_of(field(0, 1, 0, 1, left) + "," + field(5, 17, 5, 17, right));
}

const support::files named_fields =
    two_fields(R"("id":3,"label":"oak, {old}","area":2)", R"("id":700,"label":"épicéa","area":5)");

} // namespace

TEST_CASE("polygons and points give their pixels in any format and coordinate system") {
    const support::files given = two_fields(R"("code":3)", R"("code":700)");
    for (const std::string made :
         {"o.geojson -t_srs EPSG:4326", "o.shp -t_srs EPSG:3857", "o.gpkg -t_srs EPSG:4269", "o.shp -a_srs None",
          "o.geojson -a_srs None",
          "o.gpkg -t_srs EPSG:4326 -dialect sqlite -sql 'select code, st_centroid(geometry) from l'",
          "o.gpkg -dialect sqlite -sql 'select code, st_translate(geometry, 9, 9, 0) from l'"}) {
        CAPTURE(made);
        const std::string name = made.substr(0, made.find(' '));
        CHECK(cube::scores_after("ogr2ogr " + made + " l.json", "scene.hdr --labels " + name, given) ==
              cube::clean_scores());
    }
    const auto wide = layer_of(field(0, 0, 3, 2, R"("c":1)", 20) + "," + field(-3, 15, 2, 30, R"("c":2)", 20));
    const std::string burn = "T -scale 0 700 0 0 few.img o.tif; gdal_rasterize -q -a c l.json o.tif";
    const std::string scores = cube::scores_after("", "scene.hdr --labels l.json", wide);
    CHECK((!scores.empty() && scores == cube::scores_after(burn, "scene.hdr --labels o.tif", wide)));
}

TEST_CASE("the class is the one attribute, a pair of a name and a number, or the one that is named") {
    const auto score = [](const support::files& given, const std::string& flags = "") {
        return cube::segment_after("", "scene.hdr --labels l.json --truth truth.hdr " + flags, given);
    };
    CHECK(has(score(named_fields).out, "class 3 (oak, {old}): 1.0000 (50 of 50)\nclass 700 (épicéa): 1.0000"));
    const auto three = layer_of(field(0, 1, 0, 1, R"("a":3,"b":1)") + "," + field(5, 17, 5, 17, R"("a":700,"b":1)") +
                                "," + field(4, 17, 4, 17, R"("a":700,"b":2)"));
    CHECK(score(three).refused(1, "which of 'a', 'b' is the class? Name it with --classify"));
    CHECK(score(three, "--classify A").out.starts_with("accuracy 1.0000"));
    CHECK(score(two_fields(R"("c":"oak")", R"("c":"ash")")).refused(1, "none of its classes, such as '700'"));
    const auto map_of = [](const support::files& given, const std::string& flags) {
        return cube::segment_after("", "scene.hdr --labels l.json " + flags, given).out;
    };
    CHECK(map_of(two_fields(R"("crop":"a","hectares":120)", R"("crop":"b","hectares":35)"), "--classify crop")
              .starts_with("1,1,1,1,1,1,2,"));
    CHECK(map_of(layer_of(field(0, 1, 0, 1, R"("id":1,"area_type":"a")") + "," +
                          field(5, 17, 5, 17, R"("id":2,"area_type":"b")") + "," +
                          field(0, 7, 0, 7, R"("id":3,"area_type":"b")")),
                 "")
              .starts_with("1,1,1,1,1,1,2,2,"));
    CHECK(score(two_fields(R"("c":0)", R"("c":1)")).refused(1, "it lists class 0"));
}

TEST_CASE("each part of a shape labels its pixels, as does a line") {
    const auto labelled = [](const std::string& type, const std::string& coordinates) {
        const auto given = layer_of(R"({"type":"Feature","properties":{"c":1},"geometry":{"type":")" + type +
                                    R"(","coordinates":)" + coordinates + "}}");
        return cube::segment_after("", "scene.hdr --labels l.json --truth truth.hdr", given).out;
    };
    CHECK(has(labelled("MultiPolygon", "[[[[500001,3999999],[500003,3999999],[500003,3999997],[500001,3999999]]],"
                                       "[[[500061,3999999],[500063,3999999],[500063,3999997],[500061,3999999]]]]"),
              " of 112)"));
    CHECK(has(labelled("LineString", "[[490000,3999985],[500100,3999985]]"), " of 110)"));
}

TEST_CASE("a pixel that two classes claim has no label") {
    const auto given = layer_of(field(0, 1, 0, 2, R"("c":3)") + "," + field(0, 2, 0, 2, R"("c":700)") + "," +
                                field(5, 17, 5, 17, R"("c":700)"));
    CHECK(cube::scores_after("", "scene.hdr --labels l.json", given) == cube::clean_scores());
}

TEST_CASE("labels on another grid are brought onto the scene's, or refused if they lie elsewhere") {
    for (const std::string made : {"T -outsize 300% 300% few.img o.tif", "T -srcwin 1 -2 17 9 few.img o.tif",
                                   "gdalwarp -q -t_srs EPSG:4326 -ts 190 60 few.img o.tif"}) {
        CAPTURE(made);
        CHECK(cube::scores_after(made, "scene.hdr --labels o.tif") == cube::clean_scores());
    }
    const std::string signed_bytes = "T -ot Byte -scale 0 1 255 1 -exponent 1 few.img b.tif; T -co "
                                     "PIXELTYPE=SIGNEDBYTE -a_nodata -1 -outsize 200% 200% b.tif o.tif";
    CHECK(has(cube::segment_after(signed_bytes, "scene.hdr --labels o.tif --truth truth.hdr").out, " of 112)"));
    const std::string away = "T -of ENVI -a_ullr 700000 4100000 700570 4099820 few.img o.img";
    CHECK(cube::segment_after(away, "scene.hdr --labels o.hdr")
              .refused(1, "do not overlap the scene: it covers x 700000"));
    CHECK(cube::segment_after("", "scene.hdr --labels l.json", layer_of(field(90, 1, 91, 2, R"("c":1)")))
              .refused(1, "do not overlap the scene"));
    CHECK(cube::segment_after("", "few.npy --image --labels l.json", named_fields).refused(1, "no georeferencing"));
}

TEST_CASE("GDAL's tools show a map in the scene's place, with its colours and names") {
    for (const std::string name : {"m.tif", "m.img"}) {
        const auto run = cube::segment_after(
            "",
            starling::support::concat("scene.hdr --labels l.json --out ", name, "; gdalinfo ", name,
                                      "; gdallocationinfo -valonly -l_srs EPSG:32617 ", name, " 500500 3999900"),
            named_fields);
        for (const char* const line : {"UTM zone 17N", "Origin = (500000.000000000000000,4000000.000000000000000)",
                                       "Pixel Size = (30.000000000000000,-30.000000000000000)", "NoData Value=0",
                                       "700: épicéa", "3: 46,234,58,255"}) {
            CHECK(has(run.out, line));
        }
        CHECK(run.out.ends_with("\n700\n"));
    }
    const std::string points =
        "T scene.img c.tif -a_srs EPSG:32617 -gcp 0 0 500000 4000000 -gcp 19 0 500570 4000000 -gcp 0 6 500000 3999820";
    CHECK(has(cube::segment_after(points, "c.tif --labels l.json --out m.tif; gdalinfo m.tif", named_fields).out,
              "(19,0) -> (500570,4000000,0)"));
}

TEST_CASE("every map that is written can be read back as labels") {
    for (const std::string input : {"scene.hdr", "scene.hdr scene.img"}) {
        for (const std::string name : {"m.tif", "m.hdr", "m.png", "m.npy", "m.csv"}) {
            CAPTURE(input, name);
            const std::string map = cube::printed(cube::truth());
            CHECK(cube::segment_after("", starling::support::concat(input, " --labels few.npy --out ", name,
                                                                    "; starling segment ", input, " --labels ", name))
                      .out == (input == "scene.hdr" ? map : map + map));
        }
    }
}

TEST_CASE("classes from 0 come back from every map as they were") {
    const support::files given = two_fields(R"("c":0)", R"("c":1)");
    for (const std::string name : {"m.tif", "m.hdr", "m.png", "m.npy", "m.csv"}) {
        const std::string flags = "scene.hdr --labels l.json --no-label=none ";
        CHECK(has(cube::segment_after(starling::support::concat("starling segment ", flags, "--out ", name),
                                      starling::support::concat(flags, "--truth ", name), given)
                      .out,
                  "class 0: 1.0000 (50 of 50)\nclass 1: 1.0000 (62 of 62)"));
    }
    // 3 becomes 0, 700 becomes 1, and a strip is padded with the no-data value.
    const std::string from_zero = "T -ot Byte -scale 3 700 0 1 -a_nodata 255 truth.img a.tif; T -srcwin 0 1 19 6 a.tif "
                                  "b.tif; T -a_ullr 500000 4000000 500570 3999820 b.tif o.tif";
    CHECK(cube::segment_after(from_zero, "scene.hdr --classes 2 --truth o.tif")
              .refused(1, "zeros and its own no-data value"));
    CHECK(has(cube::segment_after(from_zero, "scene.hdr --classes 2 --truth o.tif --no-label=none").out, "class 0: "));
}

TEST_CASE("a map keeps the names of its classes, and an earlier map's do not outlast it") {
    const support::files given = two_fields(R"("c":"oak, {old}")", R"("c":"=ash")");
    for (const std::string name : {"m.tif", "m.hdr", "m.png"}) {
        const std::string first = "starling segment scene.hdr --labels l.json --out " + name + "; rm -f m.tif.aux.xml";
        CHECK(cube::segment_after(first, "scene.hdr --labels l.json --confusion --truth " + name, given)
                  .out.ends_with("\n\"'=ash\",62,0\n\"oak, {old}\",0,50\n"));
    }
    const auto again = cube::segment_after("starling segment scene.hdr --labels l.json --out m.tif",
                                           "scene.hdr --classes 2 --out m.tif; gdalinfo m.tif", given);
    CHECK((again.status == 0 && again.out.find("oak") == std::string::npos));
}

TEST_CASE("Landsat goes from its band files and its shapefile to a GeoTIFF", "[data]") {
    const support::shell run("d='" + (support::data_folder() / "landsat").string() + R"('
        starling segment "$d"/lsat7*.tif --labels "$d"/landsat96_polygons.shp --out m.tif && gdalinfo m.tif &&
        gdal_translate -q -of ENVI m.tif m.img && gdal_translate -q -of ENVI -ot Byte "$d"/strata.tif strata.img)");
    CHECK(has(run.out, "Origin = (630534.000000000000000,228114.000000000000000)"));
    CHECK(has(run.out, "5: forest"));
    const std::string found = run.folder.read("m.img");
    const std::string strata = run.folder.read("strata.img");
    REQUIRE((found.size() == std::size_t{443} * 489 && strata.size() == found.size()));
    std::size_t same = 0;
    for (std::size_t i = 0; i < found.size(); ++i) same += found[i] != 0 && found[i] == strata[i] ? 1U : 0U;
    CHECK(std::ranges::count(found, '\0') == 81'535);
    CHECK(static_cast<double>(same) >= 0.56 * static_cast<double>(found.size() - 81'535));
}
