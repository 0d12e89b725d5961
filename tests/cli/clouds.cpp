#include <tests/support/point_files.hpp>

#include <cstdint>
#include <limits>

namespace {

std::string ply(const std::string& format, const std::string& elements, const std::string& body) {
    return "ply\nformat " + format + " 1.0\ncomment made by a test\n" + elements + "end_header\n" + body;
}

const std::string three_vertices = "element vertex 3\nproperty float x\nproperty float y\n";

const std::string pcd_fields = "FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\n";

std::string pcd(const std::string& fields, const std::string& encoding, const std::string& body,
                const std::string& size = "WIDTH 3\nHEIGHT 1\nPOINTS 3\n") {
    return "# .PCD v0.7\nVERSION 0.7\n" + fields + size + "VIEWPOINT 0 0 0 1 0 0 0\nDATA " + encoding + "\n" + body;
}

/// LZF of `bytes`, of which there are at most 32, and then of `zeros` zeros, 4 to 9, which refer back to the first.
std::string pcd_packed(const std::string& bytes, std::uint32_t zeros) {
    const std::string block =
        static_cast<char>(bytes.size() - 1) + bytes + std::string{0, 0, static_cast<char>((zeros - 3) << 5U), 0};
    return support::bytes_of<std::uint32_t>(
               {static_cast<std::uint32_t>(block.size()), static_cast<std::uint32_t>(bytes.size()) + zeros}) +
           block;
}

const std::string pcd_floats = support::bytes_of<float>({0, 0, 0, 3, 4, 0, 3, 6, 0});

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
        {ply("binary_big_endian", three_vertices + "property stamp t\n", ""), "'t' has the type 'stamp'"},
        {ply("ascii", "element vertex 1\nproperty x\n", "1\n"), "line 5 of the PLY header"},
        {ply("ascii", "element point 1\nproperty float x\n", "1\n"), "no element 'vertex'"},
        {"ply\nformat ascii 1.0\n", "truncated"}};
    for (const auto& [bytes, message] : cases) CHECK(search_in("p.ply", bytes).refused(1, message));
}

TEST_CASE("a PLY property that is not used may have any type") {
    const std::string stamps = three_vertices + "property int64 stamp\nproperty uint64 id\n";
    const std::string text = ply("ascii", stamps, "0 0 5000000000 1\n3 4 -7 18446744073709551615\n3 6 9 3\n");
    std::string records;
    for (std::size_t row = 0; row < 3; ++row) records += points_as<float>().substr(8 * row, 8) + std::string(16, 'z');
    for (const std::string& bytes :
         {text, ply("binary_little_endian", stamps + "element note 0\nproperty string text\n", records),
          ply("ascii", three_vertices + "property string kind\nproperty float X\n",
              "0 0 oak 9\n3 4 1 1.#INF\n3 6 elm 0\n")}) {
        CHECK(search_in("p.ply", bytes).out == clean_result);
    }
    CHECK(search_in("p.ply", text, "--columns id").refused(1, "row 1, column 'id' is too long"));
}

TEST_CASE("a cloud without coordinates is refused unless its columns are named") {
    for (const std::string& bytes :
         {ply("ascii", "element vertex 3\nproperty uint packed_position\nproperty uint c\n", "0 0\n3 4\n3 6\n"),
          pcd("FIELDS packed_position c\n", "ascii", "0 0\n3 4\n3 6\n")}) {
        CHECK(search_in("p", bytes).refused(1, "no x, y and z, only 'packed_position', 'c'"));
        CHECK(search_in("p", bytes, "--columns packed_position,c").out == clean_result);
    }
}

TEST_CASE("the holes of a depth camera have no neighbours, and the points keep their numbers") {
    constexpr float nan = std::numeric_limits<float>::quiet_NaN();
    constexpr float far = std::numeric_limits<float>::infinity();
    const std::string text = "0 0 0\nnan nan nan\n1 0 0\n5 0 0\n5 2 0\n-inf 1 inf\n";
    const std::string image = "WIDTH 3\nHEIGHT 2\nPOINTS 6\n";
    const auto floats = support::bytes_of<float>({0, 0, 0, nan, nan, nan, 1, 0, 0, 5, 0, 0, 5, 2, 0, -far, 1, far});
    for (const std::string& bytes :
         {ply("ascii", "element vertex 6\nproperty float x\nproperty float y\nproperty float z\n", text),
          pcd(pcd_fields, "ascii", text, image), pcd(pcd_fields, "binary", floats, image)}) {
        const auto run = search_in("p", bytes);
        CHECK(run.out == "query,index,distance\n0,2,1\n2,0,1\n3,4,2\n4,3,2\n");
        CHECK(has(run.err, "2 of 6 rows have no data"));
    }
}

TEST_CASE("a PCD file gives its x, y and z, in text, binary or compressed") {
    const std::string mixed = "FIELDS h y _ x z\nSIZE 1 2 1 1 2\nTYPE U I U U I\nCOUNT 2 1 3 1 1\n";
    const std::string records("\7\10\0\0___\0\0\0\11\12\4\0___\3\0\0\13\14\6\0___\3\0\0", 30);
    const std::string fields_before_x("\7\10\11\12\13\14\0\0\4\0\6\0", 12);
    const std::string x("\0\3\3", 3);
    const std::string with_padding = fields_before_x + "_________" + x;
    std::string padded_first = pcd(pcd_fields, "binary", "");
    padded_first.resize(4096);
    std::string padded_last = pcd(pcd_fields, "binary", pcd_floats);
    padded_last.resize(4096 + pcd_floats.size());
    for (const std::string& bytes :
         {pcd(pcd_fields, "ascii", "0 0 0\r\n\r\n3 4 0 \r\n3\t6\t0"), padded_last, padded_first + pcd_floats,
          std::string("COLUMNS x y rgb\nPOINTS 3\nDATA ascii\n0 0 9e6\n3 4 nan\n3 6 0\n"),
          pcd(pcd_fields, "binary", pcd_floats, "WIDTH 1\nHEIGHT 3\n")}) {
        CHECK(search_in("p", bytes).out == clean_result);
    }
    for (const std::string& bytes :
         {pcd(mixed, "ascii", "7 8 0 0 0\n9 10 4 1 1 1 3 0\n11 12 6 3 0\n"), pcd(mixed, "binary", records),
          pcd(mixed, "binary_compressed", pcd_packed(fields_before_x + x, 6) + std::string(50, '\0')),
          pcd(mixed, "binary_compressed", pcd_packed(with_padding, 6))}) {
        CHECK(search_in("p", bytes).out == clean_result);
        CHECK(search_in("p", bytes, "--regress h_1").out == "h_1\n10\n12\n10\n");
    }
    CHECK(search_in("p", "WIDTH HEIGHT\n0 0\n3 4\n3 6\n").out == clean_result);
}

TEST_CASE("a PCD file that disagrees with its header is refused") {
    const std::string many = "POINTS 300000000\n";
    const auto sizes = [](std::uint32_t packed, std::uint32_t unpacked) {
        return support::bytes_of<std::uint32_t>({packed, unpacked});
    };
    const std::vector<std::pair<std::string, std::string>> cases{
        {pcd(pcd_fields, "binary", pcd_floats.substr(1)), "promises 3 points, but it holds at most 2"},
        {pcd(pcd_fields, "binary", pcd_floats + "more"), "goes on after the 3 points"},
        {pcd(pcd_fields, "ascii", "0 0 0\n", many), "promises 300000000 points"},
        {pcd(pcd_fields, "ascii", "0.0 0.0 0.0\n3.0 4.0 0.0\n"), "holds at most 2"},
        {pcd(pcd_fields, "ascii", "0 0 0\n3 4\n3 6 0 0\n"), "line 13 has 2 numbers"},
        {pcd(pcd_fields, "ascii", "0 0 0\n3 4,5 0\n3 6 0\n"), "line 13: '4,5' is not a number"},
        {pcd(pcd_fields, "binary_compressed", sizes(4, 3'600'000'000) + "abcd", many),
         "cannot be the 300000000 points"},
        {pcd(pcd_fields, "binary_compressed", sizes(5, 36) + "abcd"), "ends within its compressed points"},
        {pcd(pcd_fields, "binary_compressed", sizes(4, 36) + "abcd"), "cannot be unpacked"},
        {pcd(pcd_fields, "zstd", ""), "DATA in the PCD header is 'zstd'"},
        {pcd(pcd_fields, "ascii", "", "WIDTH 2\nHEIGHT 2\nPOINTS 3\n"), "WIDTH 2 times HEIGHT 2"},
        {pcd("FIELDS x y\nSIZE 4\n", "ascii", ""), "2 FIELDS, but SIZE has 1"},
        {pcd("FIELDS x\nSIZE 3\n", "ascii", ""), "'x' has TYPE 'F' and SIZE 3"},
        {pcd("FIELDS x h\nCOUNT 1 4000000000\n", "ascii", ""), "over 1000000 numbers"},
        {"VERSION 0.7\nFIELDS x\n", "ends within its header"}};
    for (const auto& [bytes, message] : cases) CHECK(search_in("p", bytes).refused(1, message));
}
