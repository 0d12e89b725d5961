#include <tests/support/point_files.hpp>

#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <numeric>

namespace {

template <class T>
std::string with_number(std::string bytes, std::size_t at, T value) {
    std::memcpy(&bytes[at], &value, sizeof value);
    return bytes;
}

std::string from_hex(const std::string& digits) {
    std::string bytes;
    for (std::size_t i = 0; i < digits.size(); i += 2)
        bytes += static_cast<char>(std::stoi(digits.substr(i, 2), nullptr, 16));
    return bytes;
}

constexpr std::array<std::size_t, 11> las_record_bytes{20, 28, 26, 34, 57, 63, 30, 36, 38, 59, 67};

/// A variable-length record, whose length has the given type.
template <class Length>
std::string las_record(std::string user, std::uint16_t number, const std::string& body) {
    user.resize(16);
    return std::string(2, '\0') + user + support::bytes_of<std::uint16_t>({number}) +
           support::bytes_of<Length>({static_cast<Length>(body.size())}) + std::string(32, '\0') + body;
}

/// The points (100, 200, 0), (103, 204, 0) and (103, 206, 0), in steps of a half.
struct las_file {
    int minor = 2;
    std::size_t format = 0;
    std::size_t extra_bytes = 0;
    std::string record = {};
    std::string extended_record = {};
    std::string packed = {}; ///< if not empty, these stand for the points

    /// The fields that follow the coordinates are all `fill`, but for `bytes` at a place in the middle point.
    [[nodiscard]] std::string bytes(char fill = '\x7f', std::size_t at = 12, const std::string& bytes = "") const {
        const std::size_t size = minor == 4 ? 375 : (minor == 3 ? 235 : 227);
        const std::size_t step = las_record_bytes.at(format) + extra_bytes;
        std::string points;
        for (const std::vector<int>& xyz : {std::vector{0, 0, 0}, {6, 8, 0}, {6, 12, 0}})
            points += support::bytes_of(xyz) + std::string(step - 12, fill);
        points.replace(step + at, bytes.size(), bytes);
        std::string head = "LASF" + std::string(size - 4, '\0');
        head[24] = 1;
        head[25] = static_cast<char>(minor);
        head[100] = record.empty() ? 0 : 1;
        head[104] = static_cast<char>(format + (packed.empty() ? 0 : 128));
        head[minor == 4 ? 247 : 107] = 3;
        head = with_number(head, 94, static_cast<std::uint16_t>(size));
        head = with_number(head, 96, static_cast<std::uint32_t>(size + record.size()));
        head = with_number(head, 105, static_cast<std::uint16_t>(step));
        head = with_number(head, 131, std::array<double, 6>{0.5, 0.5, 0.5, 100, 200, 0});
        if (!extended_record.empty()) {
            head = with_number(head, 235, size + record.size() + points.size());
            head[243] = 1;
        }
        return head + record + (packed.empty() ? points : packed) + extended_record;
    }
};

/// The same points as laspy packs them, in the classes 2, 6 and 6. The second is marked as withheld.
std::string laz_file(int minor, std::size_t format, const std::string& record, const std::string& points) {
    return las_file{.minor = minor,
                    .format = format,
                    .record = las_record<std::uint16_t>("laszip encoded", 22204, from_hex(record)),
                    .packed = from_hex(points)}
        .bytes();
}

const std::string chunked_laz = laz_file(
    2, 1, "02000000020200000000000050c30000ffffffffffffffffffffffffffffffff0200060014000200070008000200",
    "78010000000000000000000000000000000000000000000200000000000000000000000022181ddb627fea47222b000000000000000100"
    "00003363000000");
const std::string layered_laz = laz_file(
    4, 6, "03000000020200000000000050c30000ffffffffffffffffffffffffffffffff01000a001e000300",
    "3c020000000000000000000000000000000000000000000002000000000000000000000000000300000009000000050000000600000005"
    "000000000000000000000000000000000000000000000000386698513700000000010000000605fd000000100000000000000000010000"
    "003bfe000000");
const std::string waveform_laz = laz_file(
    3, 4, "02000000020200000000000050c30000ffffffffffffffffffffffffffffffff030006001400020007000800020009001d000200",
    "ad010000000000000000000000000000000000000000000200000000000000000000000000000000000000000000000000000000000000"
    "0000000000000000000022181ddb6232000000004261a6abaf9e0000000100000000000000010000003b16000000");

/// A field of each point, as its own nearest neighbour predicts it.
std::string las_field(const std::string& bytes, const std::string& name) {
    const std::string out = search_in("p", bytes, "--queries p --regress " + name).out;
    return out.substr(out.find('\n') + 1);
}

bool reads_laz() {
    return support::shell("grep -q laszip_read_point \"$(command -v starling)\"").status == 0;
}

} // namespace

TEST_CASE("a LAS file gives its x, y and z, in every version and point format") {
    constexpr std::array<std::size_t, 5> formats{2, 2, 4, 6, 11};
    for (int minor = 0; minor <= 4; ++minor) {
        for (std::size_t format = 0; format < formats.at(static_cast<std::size_t>(minor)); ++format) {
            const las_file file{minor, format, format % 3, las_record<std::uint16_t>("other", 4, "text"),
                                minor == 4 ? las_record<std::uint64_t>("other", 1, std::string(99, 'e')) : ""};
            const auto run = search_in("p", file.bytes());
            CHECK(run.out == clean_result);
            CHECK(run.err.empty());
        }
    }
    CHECK(search_in("p", "LASF,some_longer_name_here\n0,0\n3,4\n3,6\n").out == clean_result);
}

TEST_CASE("a LAS coordinate is rounded after its scale and again after its offset") {
    // 6 * 0.1 rounds to 0.6000000000000001. A fused multiply-add would skip that, and give half this distance.
    const std::string bytes = with_number(with_number(las_file{}.bytes(), 131, 0.1), 155, -0.6);
    const support::shell run("starling knn p --queries q.csv --columns x -k 1", {{"p", bytes}, {"q.csv", "x\n0\n"}});
    CHECK(run.out == "query,index,distance\n0,1,1.1102230246251565e-16\n");
}

TEST_CASE("the fields of a LAS point have laspy's names") {
    const auto middle = [](std::size_t format, const std::string& name, std::size_t at, const std::string& bytes) {
        return las_field(las_file{4, format}.bytes('\0', at, bytes), name);
    };
    CHECK(middle(0, "intensity", 12, "\1\1") == "0\n257\n0\n");
    CHECK(middle(0, "number_of_returns", 14, "\xd1") == "0\n2\n0\n");
    CHECK(middle(3, "classification", 15, "\xe6") == "0\n6\n0\n");
    CHECK(middle(1, "scan_angle_rank", 16, "\xfb") == "0\n-5\n0\n");
    CHECK(middle(1, "gps_time", 20, support::bytes_of<double>({1.5})) == "0\n1.5\n0\n");
    CHECK(middle(2, "green", 22, "\7") == "0\n7\n0\n");
    CHECK(middle(5, "wavepacket_size", 43, "\7") == "0\n7\n0\n");
    CHECK(middle(6, "return_number", 14, "\xd9") == "0\n9\n0\n");
    CHECK(middle(6, "scanner_channel", 15, "\xef") == "0\n2\n0\n");
    CHECK(middle(7, "classification", 16, "\xe6") == "0\n230\n0\n");
    CHECK(middle(10, "nir", 36, "\7") == "0\n7\n0\n");
    CHECK(search_in("p", las_file{}.bytes('\x42', 15, "\6"), "--classify classification").out ==
          "classification\n6\n2\n6\n");
}

TEST_CASE("the extra bytes of a LAS point are fields, with their scale and their value for no data") {
    const auto descriptor = [](char type, char options, const std::string& name) {
        std::string bytes = std::string{0, 0, type, options} + name;
        bytes.resize(192);
        return with_number(with_number(with_number(bytes, 40, std::int64_t{-1}), 112, 0.25), 136, 10.0);
    };
    const std::string fields =
        descriptor(0, 3, "opaque") + descriptor(4, 25, "height") + descriptor(11, 0, "v") + descriptor(10, 0, "gone");
    for (const las_file& file : {las_file{2, 0, 7, las_record<std::uint16_t>("LASF_Spec", 4, fields)},
                                 las_file{4, 0, 7, "", las_record<std::uint64_t>("LASF_Spec", 4, fields)}}) {
        CHECK(las_field(file.bytes('\0', 23, "\xfe\xff"), "height") == "10\n9.5\n10\n");
        CHECK(las_field(file.bytes('\0', 23, "\xff\xff"), "height") == "10\n10\n10\n");
        CHECK(las_field(file.bytes('\0', 26, "\7"), "v_1") == "0\n7\n0\n");
        CHECK(search_in("p", file.bytes(), "--columns gone").refused(2, "no column 'gone'"));
    }
}

TEST_CASE("a LAS file that disagrees with its header is refused") {
    const std::string good = las_file{}.bytes();
    const std::string extended = las_file{4, 6, 0, "", las_record<std::uint64_t>("other", 1, "text")}.bytes();
    const std::vector<std::pair<std::string, std::string>> cases{
        {good.substr(0, 100), "ends within its header"},
        {good.substr(0, good.size() - 1), "promises 3 points, but it holds only 2"},
        {with_number(extended, 247, std::uint64_t{4}), "promises 4 points, but it holds only 3"},
        {with_number(extended, 247, std::uint64_t{1} << 63U), "promises 9223372036854775808 points"},
        {with_number(good, 107, 0), "counts no points"},
        {with_number(good, 96, 9999), "should start at byte 9999"},
        {with_number(good, 104, '\13'), "point format is 11"},
        {with_number(good, 104, '\1'), "format 1 needs 28"},
        {with_number(good, 139, 0.0), "y has the scale 0"},
        {with_number(good, 24, '\2'), "this is LAS 2.2"}};
    for (const auto& [bytes, message] : cases) CHECK(search_in("p", bytes).refused(1, message));
    CHECK(has(search_in("p", with_number(good, 107, 2)).err, "only the 2 points that its header counts"));
}

TEST_CASE("a LAZ file is read as its LAS file, or refused for want of LASzip") {
    for (const std::string& bytes : {chunked_laz, layered_laz, waveform_laz}) {
        if (!reads_laz()) {
            CHECK(search_in("p", bytes).refused(1, "built without LASzip; unpack it to LAS"));
            continue;
        }
        CHECK(search_in("p", bytes).out == clean_result);
        CHECK(las_field(bytes, "classification") == "2\n6\n6\n");
        CHECK(las_field(bytes, "withheld") == "0\n1\n0\n");
    }
}

TEST_CASE("a LAZ file that is corrupt or promises too much is refused under a memory cap") {
    const std::string endless_chunks = with_number(chunked_laz, 227 + 54 + 12, 4'000'000'000U);
    const std::vector<std::pair<std::string, std::string>> cases{
        {chunked_laz.substr(0, chunked_laz.size() - 20), "do not hold the 3 points"},
        {with_number(chunked_laz, 107, 4'000'000'000U), "do not hold the 4000000000 points"},
        {with_number(chunked_laz, 107, 5), "corrupt"},
        {with_number(layered_laz, 247, 4), "do not hold the 4 points"},
        {with_number(endless_chunks, 107, 20'000'000), "over 1000 times its size"},
        {with_number(chunked_laz, 227 + 54 + 46 + 8 + 28, -1), "corrupt"},
        {with_number(chunked_laz, 100, 0), "no record that says how"}};
    // A sanitizer's shadow memory does not fit under a cap.
    const std::string script = "(ulimit -v 500000; starling --version) >/dev/null 2>&1 && ulimit -v 500000\n";
    for (const auto& [bytes, message] : cases) {
        const support::shell run(script + "starling knn p -k 1", {{"p", bytes}});
        CHECK(run.refused(1, reads_laz() ? message : "built without LASzip"));
    }
}

TEST_CASE("starling knn finds in a real LAS and LAZ file what laspy with SciPy finds", "[data]") {
    for (const std::string name : {"simple.las", "simple.laz"}) {
        if (name == "simple.laz" && !reads_laz()) continue;
        const support::shell run("starling knn '" + (support::data_folder() / "points" / name).string() +
                                 "' -k 5 --indices i.npy --distances d.npy");
        const auto indices = support::npy_values<std::int64_t>(run.folder.read("i.npy"), "<i8", "1065, 5");
        const auto distances = support::npy_values<double>(run.folder.read("d.npy"), "<f8", "1065, 5");

        // From laspy 2 and scipy.spatial.cKDTree.
        CHECK(std::vector(indices.begin(), indices.begin() + 5) == std::vector<std::int64_t>{77, 80, 1, 191, 70});
        CHECK(distances[0] == 49.65851487913716);
        std::int64_t by_rank = 0;
        for (std::size_t i = 0; i < indices.size(); ++i) by_rank += indices[i] * static_cast<std::int64_t>(i % 5 + 1);
        CHECK(by_rank == 8'519'118);
        CHECK(std::abs(std::accumulate(distances.begin(), distances.end(), 0.0) - 597'630.5781807092) < 1e-6);
    }
}
