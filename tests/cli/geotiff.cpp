// Images as GDAL's tools, h5py, netCDF4 and tifffile save them.

#include <tests/support/scenes.hpp>

#include <algorithm>

namespace {

using cube::clean_scores;
using cube::scores_after;
using cube::segment_after;

const std::string array_fixtures = "cp '" STARLING_FIXTURES "'/arrays/* .";
const std::string band_files = "for b in 1 2 3 4 5; do T -b $b scene.img B$b.tif; done";

std::vector<int> truth_without(std::initializer_list<std::size_t> pixels) {
    std::vector<int> expected = cube::truth();
    for (const std::size_t pixel : pixels) expected[pixel] = 0;
    return expected;
}

} // namespace

TEST_CASE("a scene gives the same scores in each of GDAL's formats") {
    for (const std::string made :
         {"c.tif", "c.tif -ot UInt16 -co INTERLEAVE=BAND -co COMPRESS=LZW -co ENDIANNESS=BIG",
          "c.tif -ot Float64 -co TILED=YES -co BLOCKXSIZE=16 -co BLOCKYSIZE=16 -co BIGTIFF=YES",
          "c.jp2 -ot UInt16 -co REVERSIBLE=YES -co QUALITY=100", "c.nc", "c.nc -co FORMAT=NC4"}) {
        CAPTURE(made);
        CHECK(scores_after("T scene.img " + made, made.substr(0, made.find(' '))) == clean_scores());
    }
    CHECK(scores_after("T scene.img c.tif; gzip c.tif", "c.tif.gz") == clean_scores());
    CHECK(scores_after("T scene.img c.tif; exec < c.tif", "-") == clean_scores());
    CHECK(scores_after("gzip < scene.img > c.img; (cat scene.hdr; echo file compression = 1) > c.hdr", "c.hdr") ==
          clean_scores());
}

TEST_CASE("a GeoTIFF beside a header of its name is read as a GeoTIFF") {
    for (const std::string name : {"c.tif", "c.hdr"})
        CHECK(scores_after("T scene.img c.tif -co INTERLEAVE=BAND; cp scene.hdr c.hdr", name) == clean_scores());
}

TEST_CASE("arrays that Python saved open as they are") {
    for (const std::string name : {"cube.h5", "cube.h5:/scan/cube", "h5py.mat", "northwards.nc", "pages.tif"}) {
        CAPTURE(name);
        CHECK(scores_after(array_fixtures, name) == clean_scores());
    }
    CHECK(segment_after(array_fixtures, "cube.h5 --classes 2").refused(1, "pass --bands-first if it has 5 bands"));
    CHECK(segment_after(array_fixtures, "cube.h5:x --classes 2")
              .refused(1, "no array 'x', but 'scan/cube' (5 x 6 x 19)"));
    CHECK(scores_after("T scene.img c.nc", "c.nc:Band1,Band3") == scores_after("", "scene.hdr --bands 0,2"));
}

TEST_CASE("a netCDF file whose rows run northwards gives a GeoTIFF with north at the top") {
    const auto run =
        segment_after(array_fixtures, "northwards.nc --labels few.npy --out m.tif; gdalinfo m.tif; "
                                      "for y in 50.5 55.5; do gdallocationinfo -valonly -wgs84 m.tif 18.5 $y; done");
    CHECK(has(run.out, "Origin = (10.000000000000000,56.000000000000000)"));
    CHECK(run.out.ends_with("\n700\n3\n"));
}

TEST_CASE("files of one band each are one scene, unless they are called frames") {
    CHECK(scores_after(band_files, "B?.tif") == clean_scores());
    CHECK(scores_after(band_files, "B?.tif --bands 1-3") == scores_after("", "scene.hdr --bands 1-3"));
    CHECK(scores_after("T -b 1 -b 2 scene.img a.tif; T -b 3 -b 4 -b 5 scene.img b.tif", "a.tif b.tif --stack bands") ==
          clean_scores());
    CHECK(std::ranges::count(segment_after(band_files, "B?.tif --classes 2 --stack frames").out, '\n') == 30);
    const std::string finer =
        band_files + "; T -outsize 200% 200% B2.tif fine.tif; T -outsize 200% 200% scene.img all.tif";
    const std::string joined = scores_after(finer, "B1.tif fine.tif B[345].tif --labels few.hdr");
    CHECK((joined.size() > clean_scores().size() && joined == scores_after(finer, "all.tif --labels few.hdr")));
    CHECK(segment_after("T -a_ullr 0 180 570 0 scene.img far.tif", "scene.hdr far.tif --classes 2")
              .refused(2, "lies on another grid"));
    CHECK(segment_after(band_files + "; T -a_ullr 0 180 570 0 B2.tif far.tif", "B1.tif far.tif --classes 2")
              .refused(1, "far.tif: its data do not overlap the scene"));
}

TEST_CASE("scale and offset are applied, from the file or from flags") {
    const std::string pack = "T scene.img c.tif -ot UInt16 -scale 0 1000 8000 12000";
    CHECK(scores_after(pack + " -a_scale 0.25 -a_offset -2000", "c.tif") == clean_scores());
    CHECK(scores_after(pack + " -a_scale 0.25 -a_offset -2000; T -of ENVI c.tif c.img", "c.hdr") == clean_scores());
    CHECK(scores_after(pack, "c.tif --scale 0.25 --offset -2000") == clean_scores());
    CHECK(scores_after(pack, "c.tif") != clean_scores());
}

TEST_CASE("no-data values, masks and transparency leave pixels at 0") {
    std::vector<float> values = cube::values<float>();
    values[5 * 20 + 3] = 0;
    std::fill_n(&values[5 * std::size_t{40}], 5, 0);
    const support::files holed{{"scene.img", support::bytes_of(values)}};
    const auto map_after = [&](const std::string& options) {
        return segment_after("T scene.img c.tif " + options, "c.tif --labels few.npy", holed).out;
    };
    CHECK(map_after("-a_nodata 0") == cube::printed(truth_without({20, 40})));
    CHECK(map_after("-b 1 -b 5 -mask 4") == cube::printed(truth_without({20, 40})));
    CHECK(map_after("-b 1 -b 5 -mask 4 --config GDAL_TIFF_INTERNAL_MASK YES") ==
          cube::printed(truth_without({20, 40})));
    const std::string as_bytes = "-ot Byte -scale_1 0 800 -scale_2 0 800 -scale_3 0 800 -b 1 -b 4 -b 5 ";
    CHECK(map_after(as_bytes + "-b 4 -scale_4 0 1 -colorinterp_4 alpha") == cube::printed(truth_without({20, 40})));
    const std::string colours = map_after(as_bytes + "-a_nodata 0 -co PHOTOMETRIC=RGB"); // only black is no data
    CHECK((colours.find(",0,") == colours.rfind(",0,") && has(colours, "\n3,3,0,3")));
}

TEST_CASE("a transparent colour hides no other that shares a channel with it") {
    const std::string keyed = "T scene.img c.png -ot Byte -scale 300 700 0 255 -b 1 -b 3 -b 5 -mo NODATA_VALUES='255 "
                              "255 255'; rm c.png.aux.xml";
    CHECK(segment_after(keyed, "c.png --labels few.npy").out == cube::printed(cube::truth()));
}

TEST_CASE("netCDF's kilometres and missing values mean what CF says") {
    const auto run =
        segment_after(array_fixtures, "kilometres.nc --labels few.npy --out m.tif; for place in '15.002 45.15' '15.02 "
                                      "45.15'; do gdallocationinfo -valonly -wgs84 m.tif $place; done");
    CHECK(run.out == "0\n3\n");
}

TEST_CASE("a fourth band that GDAL calls alpha is data if it varies") {
    const std::string four = "T scene.img c.tif -ot Byte -scale 0 800 0 255 -b 1 -b 2 -b 3 -b 5 -colorinterp ";
    const std::string scores = scores_after(four + "red,green,blue,alpha", "c.tif");
    CHECK((!scores.empty() && scores == scores_after(four + "gray,undefined,undefined,undefined", "c.tif")));
}

TEST_CASE("a JPEG is a scene, but no map of labels") {
    const std::string photo = "T scene.img c.jpg -ot Byte -scale 0 800 0 255 -b 1 -co QUALITY=100";
    CHECK(segment_after(photo, "c.jpg --labels few.npy --truth truth.hdr").out.starts_with("accuracy 1.0000"));
    CHECK(segment_after(photo, "scene.hdr --labels c.jpg").refused(1, "JPEG blurs"));
}

TEST_CASE("a file that holds less than it promises is refused") {
    const auto cut = [](const std::string& prepare, const std::string& name) {
        return segment_after(prepare + "; truncate -s -40 " + name, name + " --classes 2").refused(1, "truncated");
    };
    CHECK(cut("T scene.img c.tif", "c.tif"));
    CHECK(cut("T scene.img c.tif -co COMPRESS=DEFLATE", "c.tif"));
    CHECK(cut("T scene.img c.jpg -ot Byte -b 1", "c.jpg"));
    for (const std::string name : {"northwards.nc", "cube.h5", "h5py.mat"}) CHECK(cut(array_fixtures, name));
    const std::string vast = "gdal_create -outsize 40000 40000 -bands 4 -co SPARSE_OK=YES -co TILED=YES c.tif";
    CHECK(segment_after(vast, "c.tif --classes 2").refused(1, "swells past the limit"));
    CHECK(segment_after(vast, "scene.hdr --labels c.tif").refused(1, "the labels are 40000 x 40000"));
}

TEST_CASE("only a file that needs GDAL loads it") {
    const auto loads = [](const std::string& input) {
        return segment_after("export LD_DEBUG=files", input + " --classes 2").err.find("libgdal") != std::string::npos;
    };
    CHECK(loads("scene.hdr"));
    CHECK(!loads("few.npy"));
}
