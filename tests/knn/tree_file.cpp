#include <tests/knn/oracle.hpp>
#include <tests/support/test.hpp>

#include <starling/sink.hpp>

#include <boost/crc.hpp>

#include <cstring>

namespace {

/// The points of fixtures/version-1.tree, which has a bucket size of 2.
oracle::table fixture_points() {
    return oracle::table::NullaryExpr(50, 2, [](Eigen::Index i, Eigen::Index axis) {
        return i < 45 ? static_cast<double>(i * (axis == 0 ? 7 : 11) % 47) : 3.5;
    });
}

std::string fixture_bytes(int version = 1) {
    std::ifstream in(oracle::concat(STARLING_FIXTURES "/version-", version, ".tree"));
    return {std::istreambuf_iterator<char>(in), {}};
}

std::string refusal_of(const std::string& bytes) {
    const support::scratch_folder folder;
    return error_of<starling::file_error>([&] {
        const auto path = folder.file("t.tree", bytes);
        return bytes.size() > 12 && bytes[12] == 8 ? knn::kd_tree<double>::open(path, {}).size()
                                                   : knn::kd_tree<float>::open(path).size();
    });
}

void put_word(std::string& bytes, std::size_t at, std::uint32_t word) {
    std::memcpy(&bytes[at], &word, sizeof word);
}

/// Writes the CRC-32C of some bytes at `at`.
void put_checksum(std::string& bytes, std::size_t at, std::size_t begin, std::size_t end) {
    boost::crc_optimal<32, 0x1EDC6F41, 0xFFFFFFFF, 0xFFFFFFFF, true, true> crc;
    crc.process_bytes(&bytes[begin], end - begin);
    put_word(bytes, at, crc.checksum());
}

/// A metric with a value of its own.
struct stretched_metric : knn::euclidean {
    double stretch = 1;
};

/// The notes that opening a tree gives.
template <class Metric, class... Given>
std::string notes_on_opening(const std::filesystem::path& path, const Given&... metric) {
    std::string notes;
    const starling::scoped_sink listening([&](const starling::message& line) { notes += line.text; });
    CHECK_NOTHROW(knn::kd_tree<double, Eigen::Dynamic, Metric>::open(path, metric...));
    return notes;
}

} // namespace

TEST_CASE("a tree of format version 1 opens") {
    const oracle::table points = fixture_points();
    const auto tree = knn::kd_tree<float>::open(STARLING_FIXTURES "/version-1.tree");
    CHECK_NOTHROW(oracle::check_queries(tree, knn::euclidean{}, points, points, 8));
    CHECK_NOTHROW(oracle::check_others(tree, knn::euclidean{}, points, 8));
}

TEST_CASE("a tree of format version 2 opens with its periodic box and its rows without data") {
    using periodic_tree = knn::kd_tree<double, 2, knn::periodic_box>;
    const std::string path = STARLING_FIXTURES "/version-2.tree"; // (1, 1), none, (9, 1), (5, 2) in 10 by infinity
    const auto found = periodic_tree::open(path).nearest_others(1);
    CHECK(found.indices == Eigen::Vector4<Eigen::Index>(2, -1, 0, 0));
    CHECK(found.distances(0, 0) == 2);
    CHECK(periodic_tree::open(path, knn::periodic_box(11)).nearest_others(1).distances(0, 0) == 3);
    CHECK(has(error_of<starling::file_error>(
                  [] { return knn::kd_tree<float, 2, knn::periodic_box>::open(STARLING_FIXTURES "/version-1.tree"); }),
              "saved without a periodic box"));
}

TEST_CASE("a tree is not opened in silence with a metric that may not be meant") {
    const support::scratch_folder folder;
    const auto path = folder.path / "t";
    const oracle::table points = fixture_points();
    knn::kd_tree(points, knn::manhattan{}).save(path);
    CHECK(has(notes_on_opening<knn::euclidean>(path), "saved with the manhattan metric"));
    CHECK(notes_on_opening<knn::euclidean>(path, knn::euclidean{}).empty());
    CHECK(notes_on_opening<knn::manhattan>(path).empty());
    CHECK_NOTHROW(oracle::check_others(knn::kd_tree<double>::open(path, {}), knn::euclidean{}, points, 3));

    knn::kd_tree(points, stretched_metric{{}, 2}).save(path);
    CHECK(has(notes_on_opening<stretched_metric>(path), "its defaults are used"));
    CHECK(has(notes_on_opening<knn::euclidean>(path), "saved with the custom metric"));
    knn::kd_tree<double>(points).save(path);
    CHECK(notes_on_opening<knn::euclidean>(path).empty());
}

TEST_CASE("the settings of a tree file are checked beyond their checksum") {
    const auto refusal = [](std::size_t at, std::uint32_t word) {
        std::string bytes = fixture_bytes(2);
        const std::size_t settings = bytes.size() - 68;
        put_word(bytes, settings + at, word);
        put_checksum(bytes, bytes.size() - 4, settings, bytes.size() - 4);
        const support::scratch_folder folder;
        return error_of<starling::file_error>(
            [&] { return knn::kd_tree<double, 2, knn::periodic_box>::open(folder.file("t", bytes)); });
    };
    CHECK(has(refusal(0, 2), "3 points in 2 rows"));
    CHECK(has(refusal(4, 1), "3 points in 4294967300 rows"));
    CHECK(has(refusal(12, 3), "settings are not valid"));
    CHECK(has(refusal(52, 0xbff00000), "no possible size"));
}

TEST_CASE("a saved tree gives the same answers, even after its file is replaced") {
    const support::scratch_folder folder;
    for (std::uint64_t seed = 200; seed < 209; ++seed) {
        const oracle::trial<double> t(seed);
        knn::kd_tree<double>(t.input(), t.options).save(folder.path / "t");
        const auto opened = knn::kd_tree<double>::open(folder.path / "t");
        knn::kd_tree<double>(Eigen::MatrixXd(0, 2)).save(folder.path / "t");
        CHECK_NOTHROW(t.check(opened, knn::euclidean{}));
    }
    CHECK(knn::kd_tree<double>::open(folder.path / "t").size() == 0);
    CHECK(std::distance(std::filesystem::directory_iterator(folder.path), {}) == 1);
}

TEST_CASE("a tree file that is cut short or changed anywhere is refused") {
    const std::string whole = fixture_bytes(GENERATE(1, 2));
    for (std::size_t at = 1; at < whole.size(); at += at < 64 || at + 110 > whole.size() ? 1U : 37U) {
        CAPTURE(at);
        CHECK(has(refusal_of(whole.substr(0, at)), "truncated"));
        std::string changed = whole;
        changed[at] ^= 0x10;
        CHECK(has(refusal_of(changed), at < 8 ? "not a tree" : (at < 12 ? "newer" : "corrupt")));
    }
}

TEST_CASE("a tree file with sound checksums is still checked") {
    std::string bytes = fixture_bytes();
    SECTION("for its size") {
        put_word(bytes, 32, 4'000'000'000);
        put_checksum(bytes, 60, 0, 60);
        CHECK(has(refusal_of(bytes), "its header promises 48"));
    }
    SECTION("for a row that stands twice") {
        std::array<std::uint32_t, 9> header{};
        std::memcpy(header.data(), bytes.data(), sizeof header);
        const std::size_t slots = header[8];
        const std::size_t rows = 64 + slots * header[6] * header[3];
        bytes.replace(rows, 4, bytes.substr(rows + 4, 4));
        put_checksum(bytes, 44, rows, rows + 4 * slots);
        put_checksum(bytes, 60, 0, 60);
        CHECK(has(refusal_of(bytes), "do not form a tree"));
    }
    SECTION("for its shape") {
        std::uint32_t nodes = 0;
        std::memcpy(&nodes, &bytes[36], sizeof nodes);
        put_word(bytes, bytes.size() - 144, 1'000'000);
        put_checksum(bytes, 52, bytes.size() - 144 * std::size_t{nodes}, bytes.size());
        put_checksum(bytes, 60, 0, 60);
        CHECK(has(refusal_of(bytes), "do not form a tree"));
    }
}

TEST_CASE("a tree file opens only as its own type") {
    const std::string path = STARLING_FIXTURES "/version-1.tree";
    CHECK(has(error_of<starling::file_error>([&] { return knn::kd_tree<double>::open(path); }), "saved in float"));
    CHECK(has(error_of<starling::file_error>([&] { return knn::kd_tree<float, 3>::open(path); }), "2 dimensions"));
}
