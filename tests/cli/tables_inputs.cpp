#include <tests/support/point_files.hpp>

#include <string_view>

namespace {

const std::string survey = "x,y,kind\n0.5,1.5,épicéa\n10.5,2.5,chêne\n0.6,1.6,épicéa\n10.4,2.4,chêne\n";
const std::string survey_classes = "kind\népicéa\nchêne\népicéa\nchêne\n";

support::shell with_survey(const std::string& script) {
    return support::shell("classify() { starling knn \"$@\" -k 1 --classify kind; }\n" + script, {{"p.csv", survey}});
}

/// A Python statement that has the survey's bytes as `text`, and some modules.
std::string in_python(const std::string& statement) {
    return "python3 -c \"import bz2, lzma, zipfile; text = open('p.csv', 'rb').read(); " + statement + "\" && ";
}

std::string zipped(const std::string& names) {
    return in_python("z = zipfile.ZipFile('z', 'w', 8); [z.writestr(n, text) for n in '" + names +
                     "'.split()]; z.close()");
}

} // namespace

TEST_CASE("a survey gives the same classes however it was saved") {
    for (const std::string script :
         {"classify p.csv", R"(awk '{print (NR > 1 ? NR - 2 : "") "," $0}' p.csv >q && classify q)",
          "tr ',.' ';,' <p.csv >q && classify q", "{ echo Tree survey 2026; cat p.csv; } >q && classify q",
          "tr , '\\t' <p.csv | iconv -f utf-8 -t utf-16 >q && classify q",
          "{ printf '\\376\\377'; iconv -f utf-8 -t utf-16be p.csv; } >q && classify q"})
        CHECK(with_survey(script).out == survey_classes);
    CHECK(with_survey("iconv -f utf-8 -t utf-16 p.csv | head -c 21 | classify -").refused(1, "UTF-16"));
}

TEST_CASE("an input may be a pipe, which is read once") {
    for (const std::string script : {"classify - <p.csv", "cat p.csv | classify /dev/stdin", "gzip <p.csv | classify -",
                                     "mkfifo f; cat p.csv >f & classify f", "cat p.csv | classify p.csv --queries -"})
        CHECK(with_survey(script).out == survey_classes);
    CHECK(with_survey("cat p.csv | classify - --queries /dev/stdin").refused(2, "standard input is named twice"));
    CHECK(with_survey("mkfifo f; cat p.csv >f & classify f --queries ./f").refused(2, "named twice"));
    CHECK(with_survey(": | classify -").refused(1, "standard input: the file is empty"));
}

TEST_CASE("a compressed input is unpacked") {
    for (const std::string& script :
         std::vector<std::string>{"gzip <p.csv >z && ", "{ head -2 p.csv | gzip; tail -3 p.csv | gzip; } >z && ",
                                  "tar czf z p.csv && ", in_python("open('z', 'wb').write(bz2.compress(text))"),
                                  in_python("open('z', 'wb').write(lzma.compress(text))"), zipped("p.csv"),
                                  zipped("folder/ folder/p.csv __MACOSX/._p.csv")})
        CHECK(with_survey(script + "classify z").out == survey_classes);
    // A zstd frame of 12 bytes, in one block that is stored as it is.
    CHECK(search_in("p.zst", std::string("\x28\xB5\x2F\xFD\x20\x0C\x61\0\0", 9) + "0,0\n3,4\n3,6\n").out ==
          clean_result);
    const support::files array{{"p.npy", support::npy("<f4", "3, 2", points_as<float>())}};
    CHECK(support::shell("gzip p.npy && starling knn p.npy.gz -k 1", array).out == clean_result);
    CHECK(search_in("p.csv", "PK00,y\n0,0\n3,4\n3,6\n").out == clean_result);
}

TEST_CASE("a damaged archive is refused") {
    const auto changed = [](const std::string& place) {
        return in_python("b = bytearray(open('z', 'rb').read()); b[" + place + "] ^= 1; open('z', 'wb').write(b)");
    };
    const std::string two_members = "{ gzip <p.csv; gzip </dev/null; } >z && ";
    for (const std::string& script : std::vector<std::string>{
             "gzip <p.csv | head -c 40 >z && ", "gzip <p.csv | head -c -3 >z && ", "gzip <p.csv >z && " + changed("-6"),
             two_members + changed("-26"), in_python("open('z', 'wb').write(bz2.compress(text)[:-9])"),
             in_python("open('z', 'wb').write(lzma.compress(text)[:-9])"), zipped("p.csv") + changed("40"),
             zipped("p.csv") + "truncate -s 60 z && "})
        CHECK(with_survey(script + "classify z").refused(1, "z: it cannot be unpacked"));
}

TEST_CASE("an input may swell, but not past the memory") {
    const support::shell even(
        "{ yes 0,0 | head -100000; echo 3,4; } | gzip -9 >p.gz; echo 3,5 | starling knn p.gz --queries - -k 1");
    CHECK(even.out == "query,index,distance\n0,100000,1\n");
    if (support::shell("ulimit -v 400000; starling knn - -k 1 </dev/null")
            .refused(1, "empty")) { // a sanitizer needs more
        const support::shell bomb("head -c 10000000 /dev/zero | gzip >a; for i in $(seq 100); do cat a; done >z\n"
                                  "ulimit -v 400000; starling knn z -k 1");
        CHECK(bomb.refused(1, "z: it unpacks to over 204 MB, half of the memory"));
        CHECK(support::shell("ulimit -v 400000; starling knn /dev/zero -k 1").refused(1, "over 204 MB"));
    }
}

TEST_CASE("a format that is not read is named by its content") {
    using namespace std::string_view_literals;
    const std::vector<std::pair<std::string_view, std::string>> cases{
        {"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1", ".xls"},
        {"PAR1\x15\0PAR1"sv, "Parquet"},
        {"ARROW1\0\0"sv, "Feather"},
        {"\x80\x04K\x01.", "pickle"},
        {"RDX3\nX\n\0\0\0\3"sv, "RData"},
        {"X\n\0\0\0\3"sv, "readRDS"},
        {"SQLite format 3\0"sv, "SQLite"},
        {"[[0,0],\n[3,4]]\n", "JSON"},
        {"{\"x\":0}\n{\"x\":3}\n", "JSON"},
        {"<table>\n</table>", "HTML"},
        {"<?xml version='1.0'?>", "XML"},
        {"%PDF-1.7\n", "PDF"},
        {"ASTM-E57", "E57"},
        {"SIMPLE  = T BITPIX", "FITS"},
        {"<stata_dta><header></header>", "Stata"},
        {"$FL2@(#) SPSS", "SPSS"},
        {"solid a\nfacet normal 0 0 1\n", "STL"},
        {"# mesh\nv 0 0 0\nv 1 0 0\nf 1 2 1\n", "OBJ"},
        {"%%MatrixMarket matrix\n2 2 1\n1 1 5\n", "Matrix Market"},
        {"II*\0"sv, "a TIFF image; it is for `starling segment`"},
        {"\x89PNG\r\n", "PNG"},
        {"\x89HDF\r\n", "HDF5"}};
    for (const auto& [bytes, name] : cases) CHECK(search_in("p.csv", std::string(bytes)).refused(1, name));
    CHECK(search_in("p", std::string(80, ' ') + '\1' + std::string(53, '\0')).refused(1, "STL"));
    CHECK(with_survey(zipped("xl/workbook.xml xl/styles.xml") + "classify z")
              .refused(1, ".xlsx); save the sheet as CSV"));
    CHECK(with_survey(zipped("a.npy b.npy") + "classify z").refused(1, ".npz"));
    CHECK(with_survey(zipped("a.csv b.csv") + "classify z").refused(1, "unpack it"));
    for (const std::string header : {"PAR1,PAR2", "[x],[y]", "<x>,<y>", "solid,liquid", "CDF,PDF"})
        CHECK(search_in("p.csv", header + "\n0,0\n3,4\n3,6\n").out == clean_result);
}
