#include <tests/support/point_files.hpp>

namespace {

std::string ply(const std::string& format, const std::string& elements, const std::string& body) {
    return "ply\nformat " + format + " 1.0\ncomment made by a test\n" + elements + "end_header\n" + body;
}

const std::string three_vertices = "element vertex 3\nproperty float x\nproperty float y\n";

} // namespace

TEST_CASE("a PLY file gives its x, y and z, in text or binary") {
    const std::string faces = "element face 1\nproperty list uchar int vertex_indices\n";
    const std::string face = "\3" + support::bytes_of<int>({0, 1, 2});
    const std::string mixed =
        "element vertex 3\nproperty uchar red\nproperty short y\nproperty list uint8 float64 w\nproperty int8 x\n";
    for (const std::string& bytes :
         {ply("ascii", three_vertices + faces, "0 0\n3 4\n3 6\n3 0 1 2\n"),
          ply("ascii", faces + mixed, "3 0 1 2\r\n9 0 0 0\r\n\r\n200 4 2 .5 .5 3\r\n1 6 0 3"),
          ply("binary_little_endian", faces + three_vertices, face + points_as<float>()),
          ply("binary_big_endian", three_vertices, points_as<float>(true)),
          ply("binary_little_endian", mixed, std::string("\7\0\0\0\0\77\4\0\0\3\1\6\0\0\3", 15))}) {
        CHECK(search_in("p.ply", bytes).out == clean_result);
    }
}

TEST_CASE("a PLY file that disagrees with its header is refused") {
    const std::vector<std::pair<std::string, std::string>> cases{
        {ply("binary_little_endian", three_vertices, points_as<float>().substr(1)), "truncated"},
        {ply("ascii", "element vertex 9000000000000\nproperty float x\n", "1\n"), "promises 9000000000000 of 'vertex'"},
        {ply("ascii", three_vertices, "0.0 0.0\n3.0 4.0\n"), "truncated"},
        {ply("ascii", three_vertices, "0 0\n3 4\n3 6\n1 1\n"), "goes on after the 3 vertices"},
        {ply("ascii", three_vertices, "0 0\n3 4 5\n3 6\n"), "line 9 has more numbers"},
        {ply("ascii", three_vertices, "0 0\n3 4,5\n3 6\n"), "line 9: '4,5' is not a number"},
        {ply("ascii", three_vertices, "0 0\n3 nan\n3 6\n"), "row 1, column 'y' is NaN"},
        {ply("ascii", "element vertex 1\nproperty real x\n", "1\n"), "line 5 of the PLY header"},
        {ply("ascii", "element point 1\nproperty float x\n", "1\n"), "no element 'vertex'"},
        {"ply\nformat ascii 1.0\n", "truncated"}};
    for (const auto& [bytes, message] : cases) CHECK(search_in("p.ply", bytes).refused(1, message));
}
