#include <tests/support/point_files.hpp>

#include <algorithm>

namespace {

/// Four points, whose colours alone would pair them otherwise, with this before and after each.
std::string coloured_points(char separator, const std::string& before = "", const std::string& after = "") {
    std::string text;
    for (const char* const point : {"0 0 0 250 0 0", "1 0 0 0 0 250", "5 0 0 250 0 0", "5 2 0 0 0 250"})
        text.append(before).append(point).append(after).append("\n");
    std::ranges::replace(text, ' ', separator);
    return text;
}

const std::string by_place = "query,index,distance\n0,1,1\n1,0,1\n2,3,2\n3,2,2\n";
const std::string by_colour_too = "query,index,distance\n0,2,5\n";

} // namespace

TEST_CASE("a cloud in text gives its x, y and z") {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"p.xyz", coloured_points(' ')},
        {"p.XYZRGB", coloured_points('\t')},
        {"p.xyzn", coloured_points(' ')},
        {"p.asc", coloured_points(' ')},
        {"p.xyz", "id East North Up R G B\n" + coloured_points(' ', "7 ")},
        {"p.pts", "4\n0 0 0 -900 9 9 9\n1 0 0 -900 9 9 9\n5 0 0 -900 9 9 9\n5 2 0 -900 9 9 9\n"},
        {"p.pts", "1\r\n0 0 0 250\r\n0\r\n3\r\n1 0 0 0\r\n5 0 0 250\r\n5 2 0 0\r\n"},
        {"p.txt", "4\n" + coloured_points(' ')},
        {"p.txt", "//X Y Z R G B Scalar_field\n" + coloured_points(' ', "", " nan")},
        {"p.csv", "//X,Y,Z,R,G,B\n4\n" + coloured_points(',')},
        {"p.csv", "//X;Y;Z;a;b;c\n" + coloured_points(';')},
        {"p.csv", "x,y,z,red,green,blue\n" + coloured_points(',')},
        {"p.csv", "intensity,X [m],Y [m],Z [m],a,b,c\n" + coloured_points(',', "7 ")},
        {"p.csv", "# x y z nx ny nz\n" + coloured_points(' ')}};
    for (const auto& [name, text] : cases) {
        CAPTURE(text);
        CHECK(search_in(name, text).out == by_place);
    }
    const support::files pair{{"p.xyz", coloured_points(' ')}, {"q.csv", "5,2,1\n"}};
    CHECK(has(support::shell("gzip p.xyz; starling knn p.xyz.gz --queries q.csv -k 1", pair).out, "\n0,3,1\n"));
    CHECK(has(support::shell("starling knn q.csv --queries p.xyz -k 1", pair).out, "\n3,0,1\n"));
}

TEST_CASE("a table that is no cloud keeps all its columns") {
    for (const std::string header : {"", "u,g,r,i,z,b\n", "x,y,z,a,b,c\n"})
        CHECK(search_in("p.csv", header + coloured_points(',')).out.starts_with(by_colour_too));
    CHECK(search_in("p.xyz", coloured_points(' '), "--columns 0,1,2,3,4,5").out.starts_with(by_colour_too));
}

TEST_CASE("a cloud in text that disagrees with its count, or has no coordinates, is refused") {
    CHECK(search_in("p.pts", "5\n" + coloured_points(' ')).refused(1, "line 1 promises 5 points, but 4 follow"));
    CHECK(search_in("p.pts", "4\n" + coloured_points(' ') + "3\n" + coloured_points(' '))
              .refused(1, "line 6 promises 3"));
    CHECK(search_in("p.pts", "9000000000000000\n0 0 0\n").refused(1, "promises"));
    CHECK(search_in("p.xyz", "R G B Nx Ny Nz\n" + coloured_points(' ')).refused(1, "has no x, y and z"));
}

TEST_CASE("a chemists' .xyz gives the places of its atoms") {
    const std::string atoms = "O 0.0 0 0\nH 1.0 0 0\nH 5.0 0 0\nCl 5.0 2 0\n";
    for (const std::string comment : {"", "water", "-76.4 0.1 2", "one two three four", R"(Lattice="9 0 0" "x)"})
        CHECK(search_in("p.xyz", std::string("4\n").append(comment).append("\n").append(atoms)).out == by_place);
    CHECK(search_in("p.xyz", "4\n\n8 0.0 0 0\n1 1.0 0 0\n1 5.0 0 0\n17 5.0 2 0\n").out == by_place);
    CHECK(search_in("p.xyz", "4\nt=0\n" + atoms + "4\nt=1\n" + atoms).refused(1, "one whole frame"));
}

TEST_CASE("a first column that may number the points is not taken for a coordinate unasked") {
    std::string cloud;
    std::string shuffled = "X,a,b\n";
    for (int i = 0; i < 9; ++i) {
        cloud += std::to_string(100 + i) + " 0.5 " + std::to_string(i * i) + " 2.5\n";
        shuffled += std::to_string(1 + i * 4 % 9) + ",0.5,0." + std::to_string(i) + "\n";
    }
    CHECK(search_in("p.xyz", cloud).refused(1, "--columns 1,2,3"));
    CHECK(has(search_in("p.xyz", cloud, "--columns 1,2,3").out, "\n0,1,1\n1,0,1\n2,1,3\n"));
    CHECK(search_in("p.csv", shuffled).refused(1, "R's row names"));
    CHECK(search_in("p.csv", "Sample No.,x,y\n1,0,0\n2,3,4\n3,3,6\n").out == clean_result);
    CHECK(search_in("p.csv", "Easting,Northing,Elevation,intensity\n0,0,1,90\n3,4,1,0\n3,6,1,90\n").out ==
          clean_result);
}
